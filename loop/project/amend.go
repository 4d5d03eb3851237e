package project

import (
	"maps"
	"path"
	"slices"

	"kelix/loop/branch"
	"kelix/loop/fault"
	"kelix/planning"
)

// Owners returns the project whose plan the owner edits. Where only the config
// names a review branch, that is the base: it is where they will look, and the
// review branch takes it from there.
func (p *Project) Owners() (*Project, error) {
	if !p.Branch.IsReview() || p.target.Branch != "" {
		return p, nil
	}
	if current, err := p.Repo.CheckedOut(); err != nil || p.Forge.IsOn && current != p.Branch.Base {
		return p, err // the edit would be a commit on the base
	}
	base, err := branch.Open(p.Repo, p.Checkout, p.Branch.Base, "")
	return &Project{Parts: p.Parts, Branch: base}, err
}

// Edits are new texts for files of the plan's folder, in the order of writing.
type Edits = []branch.Edit

// Amend makes an edit as the owner would by hand: in the checkout it is left
// uncommitted. It returns the view of the result.
func (p *Project) Amend(subject string, edit func(*View) (Edits, error)) (*View, error) {
	return p.Revise(func(v *View) (branch.Change, error) {
		made, err := edit(v)
		if v.Live {
			return branch.Change{Edits: made}, err
		}
		return branch.Change{Edits: made, Message: subject}, err
	})
}

// CommitEdits is amend with a plan commit, wherever the plan is.
func (p *Project) CommitEdits(subject string, edit func(*View) (Edits, error)) (*View, error) {
	return p.Revise(func(v *View) (branch.Change, error) {
		made, err := edit(v)
		return branch.Change{Edits: made, Message: subject}, err
	})
}

// Revise writes the edits of a change, whose message is a bare subject.
func (p *Project) Revise(edit func(*View) (branch.Change, error)) (*View, error) {
	if err := p.Follow(); err != nil {
		return nil, err
	}
	return p.Update(func(v *View) (branch.Change, error) {
		if v.Live {
			if err := p.Branch.Editable(); err != nil {
				return branch.Change{}, err
			}
		}
		change, err := edit(v)
		change.Edits = slices.DeleteFunc(change.Edits, func(e branch.Edit) bool { return e.Text == v.Files[e.Name].Text })
		if err != nil || len(change.Edits) == 0 {
			return branch.Change{}, err
		}
		if v.Plan, err = p.Assess(v, v.With(change)); err != nil || change.Message == "" {
			return change, err
		}
		change.Message = planning.Message(planning.PlanCommitPrefix+p.Secrets.Scrub(change.Message), "")
		change.State = v.State("").String()
		return change, p.Reconcile(v, false)
	})
}

// PlanEdits replaces the roadmap, and then the backlog.
func PlanEdits(texts planning.Texts) Edits {
	return Edits{{Name: planning.RoadmapFile, Text: texts.Roadmap}, {Name: planning.BacklogFile, Text: texts.Backlog}}
}

// BacklogEdit replaces the backlog.
func BacklogEdit(text string) Edits { return Edits{{Name: planning.BacklogFile, Text: text}} }

// Hidden is the fault of a plan file that would swallow what is added to it.
func Hidden(file string) error {
	return fault.New(fault.Owner, planning.Path(file)+" ends inside a code fence or a comment, which would hide what is added", "close it, then try again")
}

// AppendTask changes the view's plan.
func (p *Project) AppendTask(v *View, text string) (*planning.TaskStatus, error) {
	backlog, id, err := v.Plan.WithTask(text)
	if err != nil {
		return nil, fault.New(fault.Setup, err.Error(), `say what is to be done, as in kelix add "show the total"`)
	}
	if v.Plan.Archive().Task(id) != nil {
		return nil, fault.New(fault.Setup, "the task was not added: the archive has a task "+id, "leave out the ID, and it gets a new one")
	}
	before := len(v.Plan.Tasks)
	if err := p.Edit(v, backlog); err != nil {
		return nil, err
	}
	if len(v.Plan.Tasks) != before+1 {
		return nil, Hidden(planning.BacklogFile)
	}
	if problems := v.Plan.Tasks[before].Errors(); len(problems) > 0 {
		return nil, fault.New(fault.Setup, "the task was not added: "+problems[0].Cause, problems[0].Hint)
	}
	return v.Plan.Tasks[before], nil
}

// Archiving returns the edits that make a move. The archive is written first,
// so that a kill in between loses nothing.
func (v *View) Archiving(move planning.Move, part string) Edits {
	moved := move.Onto(v.Files.Archived(part))
	copies := Edits{
		{Name: planning.ArchiveFile(part, planning.RoadmapFile), Text: moved.Roadmap},
		{Name: planning.ArchiveFile(part, planning.BacklogFile), Text: moved.Backlog},
	}
	removals := PlanEdits(move.Rest)
	for _, phase := range move.Phases {
		for _, name := range slices.Sorted(maps.Keys(v.Files)) {
			if path.Dir(name) == path.Dir(planning.ContextFile(phase.Phase)) {
				copies = append(copies, branch.Edit{Name: planning.ArchiveFile(part, name), Text: v.Files[name].Text})
				removals = append(removals, branch.Edit{Name: name})
			}
		}
	}
	return append(copies, removals...)
}
