package planning

import (
	"cmp"
	"slices"
	"strings"

	"kelix/markdown"
)

// MergeBacklogs brings the owner's edits into a review branch's backlog, task
// by task. The ancestor is the owner's backlog as it was last merged. A task
// that the owner changed is the owner's; any other is the branch's.
func MergeBacklogs(ancestor, branch, owner Backlog) string {
	switch ancestor.Source() {
	case owner.Source():
		return branch.Source()
	case branch.Source():
		return owner.Source()
	}
	m := merger{ancestor: ancestor, branch: branch, owner: owner, ownerIDs: map[string]bool{}}
	for _, task := range owner.Tasks {
		m.ownerIDs[task.ID] = true
	}
	wasOwners, onBranch, became := owner.sameTasksIn(ancestor), owner.sameTasksIn(branch), ancestor.sameTasksIn(branch)
	accounted := map[*Task]bool{}
	for _, task := range became {
		accounted[task] = true
	}
	var edits []markdown.Edit
	for _, task := range owner.taskPointers() {
		was, other := wasOwners[task], onBranch[task]
		if was == nil && other != nil && titleKey(other) != titleKey(task) {
			other = nil // each side has given the ID to a new task of its own
		}
		accounted[other] = true
		edits = append(edits, m.merge(task, was, cmp.Or(other, became[was]))...)
	}
	merged := markdown.Document{Source: owner.doc.Apply(edits...)}
	added := m.addedOnBranch(accounted)
	if len(added) == 0 {
		return merged.Source
	}
	return merged.Apply(merged.InsertLines(len(merged.Source), added...))
}

type merger struct {
	ancestor, branch, owner Backlog
	ownerIDs                map[string]bool
}

func (m merger) merge(task, was, onBranch *Task) []markdown.Edit {
	unchanged := was != nil && strings.Join(m.ancestor.lines(was), "\n") == strings.Join(m.owner.lines(task), "\n")
	if onBranch == nil {
		if unchanged {
			return []markdown.Edit{{Span: task.source.item.Span}}
		}
		return nil
	}
	// If the owner has since used an ID that the branch gave out, it is theirs.
	keepsID := onBranch.ID == task.ID || !m.ownerIDs[onBranch.ID]
	if unchanged {
		newline := m.owner.doc.Newline()
		return []markdown.Edit{{Span: task.source.item.Span, Text: strings.Join(m.branchLines(onBranch, keepsID), newline) + newline}}
	}
	edits := m.mergeRunnerNotes(task, was, onBranch)
	if task.ID != "" && task.ID != onBranch.ID && onBranch.Ticked {
		return append(edits, task.source.item.Box.Tick(true)) // a new ID for finished work
	}
	if task.ID == "" && onBranch.ID != "" && keepsID {
		return append(edits, markdown.Insert(task.source.id.Start, onBranch.ID+": "))
	}
	return edits
}

// mergeRunnerNotes keeps, in a task that the owner has edited, what was asked, answered
// and found on the branch. The owner could not see it, so did not remove it.
func (m merger) mergeRunnerNotes(task, was, onBranch *Task) []markdown.Edit {
	var kept []string
	margin := strings.Repeat(" ", task.source.item.Line.Indent+len(task.source.item.Marker)+1)
	isNew := func(line markdown.Line) bool {
		return !strings.Contains(task.Notes, line.Text) && (was == nil || !strings.Contains(was.Notes, line.Text))
	}
	for _, first := range onBranch.source.item.Body {
		key, _ := cutNote(first.Text)
		if note := onBranch.wholeNote(first); slices.Contains([]string{"question", "answer", "rework", "recheck"}, key) && slices.ContainsFunc(note, isNew) {
			for _, line := range note {
				kept = append(kept, margin+line.Text)
			}
		}
	}
	if len(kept) == 0 || Fingerprint(task.Title) != Fingerprint(onBranch.Title) {
		return nil
	}
	return []markdown.Edit{m.owner.doc.InsertLines(task.source.item.Line.Span.End, kept...)}
}

// addedOnBranch returns the lines of the tasks and paragraphs that only the
// branch has.
func (m merger) addedOnBranch(accounted map[*Task]bool) []string {
	known := map[string]bool{}
	for _, line := range slices.Concat(m.ancestor.doc.Lines, m.owner.doc.Lines) {
		known[line.Text] = true
	}
	var added []string
	addProse := func(lines []markdown.Line) {
		for len(lines) > 0 {
			end := slices.IndexFunc(lines, func(line markdown.Line) bool { return line.Kind == markdown.Blank })
			if end < 0 {
				end = len(lines)
			}
			if slices.ContainsFunc(lines[:end], func(line markdown.Line) bool { return !known[line.Text] }) {
				added = append(append(added, ""), strings.Split(m.branch.doc.Dedent(lines[:end]), "\n")...)
			}
			lines = lines[min(end+1, len(lines)):]
		}
	}
	done := 0
	for i := range m.branch.Tasks {
		task := &m.branch.Tasks[i]
		addProse(m.branch.doc.Lines[done : task.Line-1])
		if done = task.Line + len(task.source.item.Body); !accounted[task] {
			added = append(added, m.branchLines(task, !m.ownerIDs[task.ID])...)
		}
	}
	addProse(m.branch.doc.Lines[done:])
	return added
}

func (m merger) branchLines(task *Task, withID bool) []string {
	lines := m.branch.lines(task)
	if start := task.source.item.Span.Start; !withID {
		lines[0] = lines[0][:task.source.id.Start-start] + lines[0][task.source.id.End-start:]
	}
	return lines
}

// lines returns a task's line and its notes, without line endings.
func (b Backlog) lines(task *Task) []string {
	var lines []string
	for _, line := range append([]markdown.Line{task.source.item.Line}, task.source.item.Body...) {
		lines = append(lines, strings.TrimRight(b.Source()[line.Span.Start:line.Span.End], "\r\n"))
	}
	return lines
}

func (b Backlog) taskPointers() []*Task {
	tasks := make([]*Task, len(b.Tasks))
	for i := range b.Tasks {
		tasks[i] = &b.Tasks[i]
	}
	return tasks
}

// sameTasksIn returns, for each task, the same one in another backlog. A title
// decides before an ID alone does, since an ID that one side gave out may mean
// something else on the other.
func (b Backlog) sameTasksIn(other Backlog) map[*Task]*Task {
	unnamed := keyIf(false, titleKey)
	return matchTasks(b.taskPointers(), other.taskPointers(),
		matchRule{keyIf(true, idAndTitleKey), idAndTitleKey}, matchRule{unnamed, titleKey}, matchRule{titleKey, unnamed}, byID)
}

// matchRule pairs a task with another of the same key. An empty key pairs nothing.
type matchRule struct{ key, otherKey func(*Task) string }

var byIDAndTitle, byTitle, byID = matchRule{idAndTitleKey, idAndTitleKey}, matchRule{titleKey, titleKey}, matchRule{idOf, idOf}

func titleKey(t *Task) string      { return Fingerprint(t.Title) }
func idAndTitleKey(t *Task) string { return t.ID + " " + titleKey(t) }

// matchTasks pairs tasks with others, in order, by each rule in turn.
func matchTasks(tasks, others []*Task, rules ...matchRule) map[*Task]*Task {
	paired, taken := map[*Task]*Task{}, map[*Task]bool{}
	for _, rule := range rules {
		free := map[string][]*Task{}
		for _, other := range others {
			if !taken[other] {
				k := rule.otherKey(other)
				free[k] = append(free[k], other)
			}
		}
		for _, task := range tasks {
			if paired[task] != nil {
				continue
			}
			if k := rule.key(task); k != "" && len(free[k]) > 0 {
				paired[task], taken[free[k][0]], free[k] = free[k][0], true, free[k][1:]
			}
		}
	}
	return paired
}

// keyIf gives a key only to the tasks with an ID, or only to those without.
func keyIf(hasID bool, key func(*Task) string) func(*Task) string {
	return func(t *Task) string {
		if (t.ID != "") != hasID {
			return ""
		}
		return key(t)
	}
}
