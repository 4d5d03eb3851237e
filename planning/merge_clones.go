package planning

import (
	"fmt"
	"slices"
	"strings"

	"kelix/markdown"
)

// LineMerge merges three versions of a text line by line. Where they conflict
// it keeps both sides' lines, the published ones first.
type LineMerge func(ancestor, published, local string) (string, error)

// versions are the three sides of a merge between clones.
type versions[T Backlog | *Task | string] struct{ ancestor, published, local T }

// MergeShared merges one clone's backlog with the one that others have
// published, task by task. The texts end their lines with LF. A backlog that
// cannot be parsed is merged by its lines, for lint to complain of.
func MergeShared(ancestor, published, local string, byLine LineMerge) (string, error) {
	was, _ := ParseBacklog(ancestor) // one that cannot be read counts as empty
	theirs, theirProblem := ParseBacklog(published)
	ours, ourProblem := ParseBacklog(local)
	if theirProblem != nil || ourProblem != nil {
		return byLine(ancestor, published, local)
	}
	sides := versions[Backlog]{was, theirs, ours}
	tasks := alignTasks(sides)
	names := resolveIDClashes(tasks)

	// With each task cut down to a line that stands for it, a merge of lines
	// settles the order and the prose, and cannot tear a task apart.
	places, texts := map[*Task]string{}, map[string]string{}
	var order []string
	mark := "kelix-task-" + digest(ancestor+published+local, 8)
	for i, task := range tasks {
		place := fmt.Sprintf("%s-%d\n", mark, i)
		places[task.ancestor], places[task.published], places[task.local] = place, place, place
		text, err := mergeTask(versions[string]{names.text(was, task.ancestor), renaming{tasks: names.tasks}.text(theirs, task.published), names.text(ours, task.local)}, byLine)
		if err != nil {
			return "", err
		}
		texts[place], order = text, append(order, place)
	}
	outline, err := byLine(sides.ancestor.withPlaceholders(places), sides.published.withPlaceholders(places), sides.local.withPlaceholders(places))
	var merged strings.Builder
	// A task that one side removed and the other edited has lost its place, and goes last.
	for _, line := range append(slices.Collect(strings.Lines(outline)), order...) {
		if text, isTask := texts[line]; isTask {
			line, texts[line] = text, ""
		}
		merged.WriteString(line)
	}
	return merged.String(), err
}

// alignTasks returns every task as each side has it, or nil where it does not.
func alignTasks(sides versions[Backlog]) []versions[*Task] {
	was, theirs, ours := sides.ancestor.taskPointers(), sides.published.taskPointers(), sides.local.taskPointers()
	placed := map[*Task]bool{}
	isPlaced := func(task *Task) bool { return placed[task] }

	var tasks []versions[*Task]
	published, local := matchTasks(was, theirs, byIDAndTitle, byTitle, byID), matchTasks(was, ours, byIDAndTitle, byTitle, byID)
	for _, task := range was {
		tasks = append(tasks, versions[*Task]{task, published[task], local[task]})
		placed[published[task]], placed[local[task]] = true, true
	}
	// Between new tasks an ID proves nothing: each clone counts on by itself.
	theirs, ours = slices.DeleteFunc(theirs, isPlaced), slices.DeleteFunc(ours, isPlaced)
	twins := matchTasks(theirs, ours, byIDAndTitle, byTitle)
	for _, task := range theirs {
		tasks, placed[twins[task]] = append(tasks, versions[*Task]{published: task, local: twins[task]}), true
	}
	for _, task := range slices.DeleteFunc(ours, isPlaced) {
		tasks = append(tasks, versions[*Task]{local: task})
	}
	return tasks
}

// withPlaceholders returns the backlog with a line in place of each task.
func (b Backlog) withPlaceholders(places map[*Task]string) string {
	var edits []markdown.Edit
	for i := range b.Tasks {
		edits = append(edits, markdown.Edit{Span: b.Tasks[i].source.item.Span, Text: places[&b.Tasks[i]]})
	}
	if text := b.doc.Apply(edits...); text != "" {
		return strings.TrimSuffix(text, "\n") + "\n"
	}
	return ""
}
