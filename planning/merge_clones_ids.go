package planning

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"kelix/markdown"
)

// renaming is what a merge between clones does to IDs: those of tasks, and those
// that the local side's dependencies name.
type renaming struct {
	tasks map[*Task]string
	deps  map[string]string
}

// text returns a task's line and its notes after the renaming, or "" for nil.
func (r renaming) text(b Backlog, task *Task) string {
	if task == nil {
		return ""
	}
	var edits []markdown.Edit
	if id := r.tasks[task]; id != "" {
		edits = append(edits, markdown.Edit{Span: task.source.id, Text: id + ": "})
	}
	deps := slices.Clone(task.Deps)
	for i, dep := range deps {
		deps[i] = cmp.Or(r.deps[dep], dep)
	}
	if !slices.Equal(deps, task.Deps) {
		edits = append(edits, task.setField("deps", strings.Join(deps, ", ")))
	}
	span := task.source.item.Span
	for i := range edits {
		edits[i].Span.Start -= span.Start
		edits[i].Span.End -= span.Start
	}
	return strings.TrimSuffix(markdown.Document{Source: b.Source()[span.Start:span.End]}.Apply(edits...), "\n") + "\n"
}

// resolveIDClashes gives each task one ID. A published ID may be in a claim or a
// receipt, so it is the local task that gives way.
func resolveIDClashes(tasks []versions[*Task]) renaming {
	ids, renamed := map[*Task]string{}, map[string]string{}
	published, used := map[string]bool{}, map[string]bool{}
	for _, task := range tasks {
		published[idOf(task.published)] = true
		used[idOf(task.ancestor)], used[idOf(task.published)], used[idOf(task.local)] = true, true, true
	}
	for _, task := range tasks {
		was, theirs, ours := idOf(task.ancestor), idOf(task.published), idOf(task.local)
		id := ours
		switch {
		case task.local == nil:
			id = cmp.Or(theirs, was)
		case theirs != "" && (theirs != was || ours == ""):
			id = theirs
		case ours != "" && ours != theirs && published[ours]:
			id = unusedID(ours, used)
		}
		if id != ours && task.local != nil {
			ids[task.local], renamed[ours] = id, id
		}
		if id == theirs && id != was {
			ids[task.ancestor] = id
		}
		if theirs == "" && was == "" && task.published != nil {
			ids[task.ancestor], ids[task.published] = id, id
		}
	}
	return renaming{ids, renamed}
}

func idOf(task *Task) string {
	if task == nil {
		return ""
	}
	return task.ID
}

// unusedID counts on from the highest ID that starts as the given one does.
func unusedID(like string, used map[string]bool) string {
	prefix, last := strings.TrimRight(like, "0123456789"), 0
	for id := range used {
		if digits, ok := strings.CutPrefix(id, prefix); ok && isSmallNumber(digits) {
			number, _ := strconv.Atoi(digits) // the pattern allows only numbers
			last = max(last, number)
		}
	}
	id := prefix + strconv.Itoa(last+1)
	used[id] = true
	return id
}
