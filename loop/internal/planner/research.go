package planner

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/internal/outcome"
	"kelix/loop/internal/role"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/loop/research"
	"kelix/planning"
)

// Research has the researcher write or renew the notes that the planner gets:
// on a topic, or with none on the code base. It returns the notes.
func (p Planner) Research(ctx context.Context, v *project.View, topic string) ([]research.Note, error) {
	notes, err := p.askResearcher(ctx, v, topic, project.ConsultTries)
	return notes, role.AsFault(err, config.Researcher, "see kelix log researcher")
}

// withResearchRenewed gives the researcher one try at its notes that have expired.
// If nothing comes of that, the planner does without them.
func (p Planner) withResearchRenewed(ctx context.Context, v *project.View) (*project.View, error) {
	var expired []string
	for _, note := range research.Notes(v.Files) {
		if note.HasExpired(time.Now()) && slices.Contains(research.Files, note.File) {
			expired = append(expired, planning.Path(note.File))
		}
	}
	if len(expired) == 0 {
		return v, nil
	}
	notes, err := p.askResearcher(ctx, v, "Renew the expired notes "+strings.Join(expired, ", ")+". Check what each says against the code and its sources, correct it, and remove its expiry date, also where all of it still holds.", 1)
	if err != nil && !role.IsUnusable(err) {
		return nil, err
	}
	renewed := *v
	renewed.Files = maps.Clone(v.Files)
	for _, note := range notes {
		renewed.Files[note.File] = branch.File{Text: note.Text}
	}
	return &renewed, nil
}

func (p Planner) askResearcher(ctx context.Context, v *project.View, topic string, tries int) (notes []research.Note, err error) {
	files := v.Files
	input := prompt.Input{Checks: v.Config.Verify.Commands, State: v.State("").String(), Goal: topic, Today: time.Now().Format(time.DateOnly)}
	err = p.Asker.Ask(ctx, role.ViewOf(v), role.Request{
		Role: config.Researcher, Template: prompt.Researcher, Title: cmp.Or(p.Asker.Title(topic), "map the code"), Tries: tries,
		Prompt: func() (branch.Files, prompt.Input) { return files, input },
		UseReply: func(reply role.Reply) (string, error) {
			left, err := reply.Plan()
			if err != nil {
				return "", err
			}
			written := p.notesWritten(v, left)
			files = v.With(branch.Change{Edits: written})
			notes, err = p.commitNotes(v, files, written)
			return "wrote " + planning.Path("research/"), err
		},
	})
	return notes, err
}

func (p Planner) notesWritten(v *project.View, left branch.Files) (written project.Edits) {
	for _, name := range research.Files {
		if text := left[name].Text; strings.TrimSpace(text) != "" && text != v.Files[name].Text {
			written = append(written, branch.Edit{Name: name, Text: p.Log.Secrets.Scrub(text)})
		}
	}
	return written
}

func (p Planner) commitNotes(v *project.View, files branch.Files, written project.Edits) ([]research.Note, error) {
	var missing []string
	for _, name := range research.Files {
		if files[name].Text == "" {
			missing = append(missing, planning.Path(name))
		}
	}
	switch {
	case len(missing) > 0:
		return nil, &outcome.Failure{Reason: "it did not write " + planning.List(missing), Resumable: len(written) > 0}
	case len(written) == 0:
		return nil, &outcome.Failure{Reason: "it changed none of the notes"}
	}
	// What the notes replace may be the owner's, and not yet in history.
	if _, err := p.Project.Update(func(now *project.View) (branch.Change, error) {
		return branch.Change{Message: planning.Message(planning.PlanCommitPrefix+project.UpdateSubject, "")}, p.Project.Reconcile(now, false)
	}); err != nil {
		return nil, err
	}
	var made project.Edits
	now, err := p.Project.CommitEdits("record research", func(now *project.View) (_ project.Edits, err error) {
		made = slices.Clone(written)
		for i, edit := range made {
			shown, present := v.Files[edit.Name].Text, now.Files[edit.Name].Text
			if made[i].Text = research.Stamp(edit.Text, shown, time.Now()); present != shown { // the owner's edit stays
				if made[i].Text, err = p.Repo.MergeText(shown, made[i].Text, present); err != nil {
					return nil, err
				}
			}
		}
		return slices.Clone(made), nil
	})
	if err != nil {
		return nil, err
	}
	return research.Notes(now.With(branch.Change{Edits: made})), nil
}
