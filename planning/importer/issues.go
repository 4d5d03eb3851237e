package importer

import (
	"cmp"
	"slices"
)

// issue is a task of a tracker, which states its dependencies and has no order but priority.
type issue struct {
	*task
	status, priority string
	parent           string // its key
}

// addIssues adds a tracker's tasks, the most urgent first. A parent runs after
// its parts, and they wait for whatever it waits for.
func (s *Source) addIssues(issues []issue) {
	byKey := map[string]issue{}
	for _, i := range issues {
		i.done = i.done || isFinished(i.status)
		i.cancelled = !i.done && cancelledStatus().MatchString(i.status)
		byKey[i.key] = i
	}
	for _, i := range issues {
		for depth, above := range ancestors(i, byKey) {
			if depth == 0 {
				above.addSubtask(i.task, true)
			}
			if i.done {
				break
			}
			i.cancelled = i.cancelled || above.cancelled
			for _, key := range above.deps {
				if dep := byKey[key]; dep.task != nil && !slices.Contains(ancestors(dep, byKey), above) {
					i.after = append(i.after, dep.task)
				}
			}
		}
	}
	// What waits for a cancelled task must not take over what that one waited for.
	for _, i := range issues {
		if i.cancelled {
			i.after = nil
		}
	}
	slices.SortStableFunc(issues, func(a, b issue) int { return cmp.Compare(priorityRank(a.priority), priorityRank(b.priority)) })
	for _, i := range issues {
		s.tasks = append(s.tasks, i.task)
	}
	s.warnOfStatuses(issues)
}

func ancestors(i issue, byKey map[string]issue) (found []*task) {
	const deepest = 10 // parents can make a loop
	for i.parent != "" && byKey[i.parent].task != nil && len(found) < deepest {
		i = byKey[i.parent]
		found = append(found, i.task)
	}
	return found
}

func (s *Source) warnOfStatuses(issues []issue) {
	var blocked, unknown []string
	for _, i := range issues {
		if isOneOf(i.status, "blocked") {
			blocked = append(blocked, cmp.Or(i.key, excerpt(i.title)))
		} else if !i.done && !i.cancelled && !isOpenStatus(i.status) && !slices.Contains(unknown, excerpt(i.status)) {
			unknown = append(unknown, excerpt(i.status))
		}
	}
	s.warnings.addAbout(blocked, "blocked in the source, but here they wait only for their dependencies")
	s.warnings.addAbout(unknown, "taken as open, though kelix does not know these statuses")
}

func isOpenStatus(status string) bool {
	return isOneOf(slug(status), "", "open", "pending", "to-do", "todo", "backlog", "ready", "in-progress", "review", "in-review", "hooked")
}
