package planning

import (
	"cmp"
	"slices"
	"strings"

	"kelix/markdown"
)

// applyDraft carries a planner's additions over to the plan as it is now.
func (p *Plan) applyDraft(shown, left Texts, clean func(string) string) (texts Texts, problem *Problem) {
	before, _ := ParseBacklog(shown.Backlog) // it was a plan's
	after, problem := ParseBacklog(left.Backlog)
	if problem != nil {
		return texts, problem
	}
	tasks, changedTask := before.newTasks(after)
	texts.Backlog, problem = Extend(BacklogFile, shown.Backlog, p.markProposed(before, after, tasks), p.Source(), clean)
	if problem = cmp.Or(problem, changedTask); problem != nil { // a lost line is the more exact cause
		return texts, problem
	}
	texts.Roadmap, problem = Extend(RoadmapFile, shown.Roadmap, left.Roadmap, p.roadmap.doc.Source, clean)
	return texts, problem
}

// Extend returns a file's present text with the lines that an agent added to
// the text that it was shown, each run of them cleaned.
func Extend(file, shown, left, now string, clean func(string) string) (string, *Problem) {
	before := markdown.Parse(shown)
	added, lost := before.Additions(markdown.Parse(left))
	if lost != nil {
		return "", &Problem{File: Path(file), Line: lost.Number, Cause: "the planner ticked, changed, moved or removed this line: " + quote(lost.Text), Hint: onlyAddHint}
	}
	for i, addition := range added {
		added[i].Lines = strings.Split(clean(strings.Join(addition.Lines, "\n")), "\n")
	}
	return before.Graft(added, markdown.Parse(now)), nil
}

// newTasks returns the indexes of the tasks that a later backlog adds. Adding
// lines can also hide a task, or give it a note.
func (b Backlog) newTasks(later Backlog) (indexes []int, problem *Problem) {
	found := 0
	for i := range later.Tasks {
		if task := &later.Tasks[i]; found < len(b.Tasks) && b.Tasks[found].sameAs(task) {
			found++
		} else {
			indexes = append(indexes, i)
		}
	}
	if found < len(b.Tasks) {
		task := b.Tasks[found]
		return nil, &Problem{File: Path(BacklogFile), Line: task.Line, Cause: "the planner changed the task " + quote(task.source.item.Text), Hint: onlyAddHint}
	}
	return indexes, nil
}

func (t *Task) sameAs(other *Task) bool {
	return t.source.item.Line.Text == other.source.item.Line.Text && slices.Equal(strings.Fields(t.Notes), strings.Fields(other.Notes))
}

// checkKeptIn returns a problem if a later roadmap has lost or changed a phase or a requirement.
func (r Roadmap) checkKeptIn(later Roadmap) *Problem {
	changed := func(line int, what string) *Problem {
		return &Problem{File: Path(RoadmapFile), Line: line, Cause: "the planner's additions change " + what, Hint: onlyAddHint}
	}
	for _, phase := range r.Phases {
		i := slices.IndexFunc(later.Phases, func(other Phase) bool { return other.ID == phase.ID && other.Title == phase.Title })
		if i < 0 || phase.Milestone != "" && later.Phases[i].Milestone != phase.Milestone {
			return changed(phase.Line, "phase "+phase.ID)
		}
		for _, want := range phase.Requirements {
			if !slices.ContainsFunc(later.Phases[i].Requirements, func(got Requirement) bool {
				return got.ID == want.ID && got.Text == want.Text && slices.Equal(got.Verify, want.Verify)
			}) {
				return changed(want.Line, want.ID)
			}
		}
	}
	return nil
}

// markProposed returns a planner's backlog with its new tasks marked as proposed.
// One whose ID the planner could not know to be taken, or that the owner may
// yet take, gets another.
func (p *Plan) markProposed(shown, left Backlog, tasks []int) string {
	both := *p
	both.backlog.Tasks = slices.Concat(p.backlog.Tasks, left.Tasks)
	for _, task := range p.Tasks { // with the IDs that are yet to be written
		both.backlog.Tasks = append(both.backlog.Tasks, task.Task)
	}
	ids := newIDAssigner(&both)
	renamed := map[string]string{}
	var edits []markdown.Edit
	for _, i := range tasks {
		task := &left.Tasks[i]
		wasShown := slices.ContainsFunc(shown.Tasks, func(other Task) bool { return other.ID == task.ID })
		if task.ID == "" || !wasShown && (p.Taken(task.ID) || !strings.HasPrefix(task.ID, p.options.Prefix)) {
			id := ids.nextID()
			renamed[looseID(task.ID)], edits = id, append(edits, markdown.Edit{Span: task.source.id, Text: id + ": "})
		}
	}
	for _, i := range tasks {
		task := &left.Tasks[i]
		deps := slices.Clone(task.Deps)
		for n, dep := range deps {
			if id := renamed[looseID(dep)]; id != "" && looseID(dep) != looseID(task.ID) {
				deps[n] = id
			}
		}
		if !slices.Equal(deps, task.Deps) {
			edits = append(edits, task.setField("deps", strings.Join(deps, ", ")))
		}
		edits = append(edits, task.setField("status", string(StatusProposed)), task.setField("by", "kelix"))
	}
	return left.doc.Apply(edits...)
}
