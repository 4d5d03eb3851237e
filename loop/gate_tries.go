package loop

import (
	"context"
	"fmt"

	"kelix/loop/fault"
	"kelix/loop/project"
)

// gateTries counts how often a phase's gate has had to start again on other code, since an agent last ran.
type gateTries struct {
	phase, code string
	moves       int
}

// tryGate ends a run whose gate is overtaken by the owner's commits every time, which would otherwise last as long as they do.
func (s *scheduler) tryGate(ctx context.Context, w *worker, v *project.View) error {
	const mostMoves = 10
	code, err := s.project.Repo.Code(v.Tip)
	switch tries := &s.gateTries; {
	case err != nil:
		return err
	case tries.phase != v.Plan.ActiveID():
		*tries = gateTries{phase: v.Plan.ActiveID(), code: code}
	case tries.code != code:
		if tries.code, tries.moves = code, tries.moves+1; tries.moves == mostMoves {
			return fault.New(fault.Later, fmt.Sprintf("%s moves faster than the gate of phase %s can be checked", s.project.Branch.Title(), tries.phase), "the next run tries again")
		}
	}
	return w.gate(v).ClosePhase(ctx, v)
}
