package importer

import (
	"slices"

	"kelix/markdown/lazy"
)

var independent = lazy.Regexp(`(?im)^[\s*_-]*(?:depends(?: on)?|dependencies|blocked by)[*_]*:[*_\s]*(?:none|n/a|[—–-])[\s*_.]*$`)

// pace is how a task stands to its neighbours in a tool that runs them in order.
type pace int

const (
	inTurn   pace = iota // after all before it, and before all after it
	together             // beside its neighbours of this pace
	aside                // in its turn, but holding up nothing
)

// keepSequence turns the order of the open tasks into dependencies, unless the
// source states its own. A ticked task holds up nothing, and so cannot be a
// link of the chain; phases run in order already.
func (s *Source) keepSequence() {
	if slices.ContainsFunc(s.tasks, func(t *task) bool { return len(t.deps) > 0 || independent().MatchString(t.notes) }) {
		return
	}
	var before, group []*task
	var current *phase
	linked := false
	for _, t := range s.tasks {
		if t.phase != current {
			before, group, current = nil, nil, t.phase
		}
		if t.pace != together && len(group) > 0 {
			before, group = group, nil
		}
		if t.done {
			continue
		}
		// A parent takes its turn through its parts, and may have nothing left to change.
		if slices.ContainsFunc(t.after, func(part *task) bool { return !part.done }) {
			continue
		}
		isParent := len(t.after) > 0
		t.after, linked = append(t.after, before...), linked || len(before) > 0
		switch {
		case t.pace == together:
			group = append(group, t)
		case t.pace == inTurn && !isParent:
			before = []*task{t}
		}
	}
	if linked {
		s.remarks.add("found no dependencies in the source, so its order became deps; delete those of tasks that need not wait")
	}
}
