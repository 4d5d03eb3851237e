package importer

import (
	"slices"

	"kelix/markdown/lazy"
)

var independent = lazy.Regexp(`(?im)^[\s*_-]*(?:depends(?: on)?|dependencies|blocked by)[*_]*:[*_\s]*(?:none|n/a|[—–-])[\s*_.]*$`)

// ordering is how a task stands to its neighbours in a tool that runs them in order.
type ordering int

const (
	sequential  ordering = iota // after all before it, and before all after it
	parallel                    // beside its neighbours of this ordering
	nonBlocking                 // in its turn, but holding up nothing
)

// orderToDependencies turns the order of the open tasks into dependencies, unless the
// source states its own. A ticked task holds up nothing, and so cannot be a
// link of the chain; phases run in order already.
func (s *Source) orderToDependencies() {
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
		if t.ordering != parallel && len(group) > 0 {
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
		case t.ordering == parallel:
			group = append(group, t)
		case t.ordering == sequential && !isParent:
			before = []*task{t}
		}
	}
	if linked {
		s.warnings.add("found no dependencies in the source, so its order became deps; delete those of tasks that need not wait")
	}
}
