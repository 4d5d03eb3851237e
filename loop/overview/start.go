package overview

import (
	"slices"
	"time"

	"kelix/loop/fault"
	"kelix/loop/project"
	"kelix/loop/research"
	"kelix/planning"
)

// Outset is what start needs to know to skip the steps that are done.
type Outset struct {
	HasChecks bool
	HasPlan   bool
	NeedsMap  bool // there is code, and no fresh research
	Plan      *planning.Plan
}

// OutsetOf reads it. It runs and changes nothing.
func OutsetOf(p *project.Project) (Outset, error) {
	if err := p.Branch.Writable(); err != nil {
		return Outset{}, err
	}
	v, err := p.Read()
	if err != nil {
		return Outset{}, err
	}
	if problems := planning.Errors(slices.Concat(v.Config.Problems, p.AgentProblems(v))); len(problems) > 0 {
		return Outset{}, fault.From(fault.Setup, problems[0])
	}
	code, err := p.Repo.Code(v.Tip)
	if err != nil {
		return Outset{}, err
	}
	none, err := p.Repo.Code("")
	isFresh := slices.ContainsFunc(research.Notes(v.Files), func(note research.Note) bool { return !note.HasExpired(time.Now()) })
	return Outset{
		HasChecks: len(v.Config.Verify.Commands) > 0, HasPlan: len(v.Plan.Tasks)+len(v.Plan.Phases) > 0,
		NeedsMap: code != none && !isFresh, Plan: v.Plan,
	}, err
}
