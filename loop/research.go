package loop

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/loop/research"
	"kelix/loop/site"
	"kelix/planning"
)

// Research has the researcher write or renew the notes that the planner gets:
// on a topic, or with none on the code base. It returns the notes.
func Research(ctx context.Context, p *project.Project, topic string, report func(event.Event)) (notes []research.Note, err error) {
	const longestTitle = 80
	err = alone(ctx, p, report, func(r *runner, v *project.View) error {
		files := v.Files
		return r.consult(ctx, v, consultation{
			role: config.Researcher, title: cmp.Or(planning.OneLine(r.Secrets.Scrub(topic), longestTitle), "map the code"),
			brief: func(last *prompt.Failure) (branch.Files, string, error) {
				text, err := render(v, prompt.Researcher, prompt.Input{
					Checks: v.Config.Verify.Commands, State: v.State("").String(), Goal: topic, Today: time.Now().Format(time.DateOnly), Failure: last,
				})
				return files, text, err
			},
			take: func(site.Result, string) (string, error) {
				left, err := r.planLeft()
				if err != nil {
					return "", err
				}
				written := r.notesWritten(v, left)
				files = v.With(branch.Change{Edits: written})
				notes, err = r.takeNotes(v, files, written)
				return "wrote " + planning.Path("research/"), err
			},
		})
	})
	return notes, givenUp(err, config.Researcher, "see kelix log researcher")
}

func (r *runner) notesWritten(v *project.View, left branch.Files) (written project.Edits) {
	for _, name := range research.Files {
		if text := left[name].Text; strings.TrimSpace(text) != "" && text != v.Files[name].Text {
			written = append(written, branch.Edit{Name: name, Text: r.Secrets.Scrub(text)})
		}
	}
	return written
}

func (r *runner) takeNotes(v *project.View, files branch.Files, written project.Edits) ([]research.Note, error) {
	var missing []string
	for _, name := range research.Files {
		if files[name].Text == "" {
			missing = append(missing, planning.Path(name))
		}
	}
	switch {
	case len(missing) > 0:
		return nil, &failure{reason: "it did not write " + planning.List(missing), resumable: len(written) > 0}
	case len(written) == 0:
		return nil, &failure{reason: "it changed none of the notes"}
	}
	// What the notes replace may be the owner's, and not yet in history.
	if _, err := r.Update(func(now *project.View) (branch.Change, error) {
		return branch.Change{Message: planning.Message(planning.PlanCommitPrefix+project.UpdateSubject, "")}, r.Reconcile(now, false)
	}); err != nil {
		return nil, err
	}
	var made project.Edits
	now, err := r.CommitEdits("record research", func(now *project.View) (_ project.Edits, err error) {
		made = slices.Clone(written)
		for i, edit := range made {
			shown, present := v.Files[edit.Name].Text, now.Files[edit.Name].Text
			if made[i].Text = research.Stamp(edit.Text, shown, time.Now()); present != shown { // the owner's edit stays
				if made[i].Text, err = r.Repo.MergeText(shown, made[i].Text, present); err != nil {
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
