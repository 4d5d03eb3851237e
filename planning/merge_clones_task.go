package planning

import (
	"maps"
	"slices"
	"strings"

	"kelix/markdown"
)

// taskParts is one task, taken apart so that each part can merge by itself.
type taskParts struct {
	task   *Task // nil if the side does not have it
	doc    markdown.Document
	title  string
	fields map[string]string
	notes  string
}

func splitTask(text string) taskParts {
	// A task under a plain bullet may be indented so far that alone it reads as code.
	backlog, _ := ParseBacklog(strings.TrimLeft(text, " \t"))
	if len(backlog.Tasks) == 0 {
		return taskParts{}
	}
	p := taskParts{task: &backlog.Tasks[0], doc: backlog.doc, title: backlog.Tasks[0].Title, fields: map[string]string{}}
	_, p.notes, _ = strings.Cut(text, "\n")
	segments, first := p.task.segments()
	for _, segment := range segments[first:] {
		if key, value := segment.field(); key != "" {
			p.fields[key] = value.text
		}
	}
	return p
}

// differsOnlyByTickOrID reports whether a task differs from what it was by no more than the
// runner would give it again: a tick or an ID.
func (p taskParts) differsOnlyByTickOrID(was taskParts) bool {
	if p.task == nil || was.task == nil || was.task.Ticked && !p.task.Ticked || was.task.ID != "" && was.task.ID != p.task.ID {
		return false
	}
	fields := maps.Clone(p.fields)
	if status, has := was.fields["status"]; has && p.task.Ticked {
		fields["status"] = status
	}
	return p.title == was.title && p.notes == was.notes && maps.Equal(fields, was.fields)
}

// mergeTask merges one task's text, which is "" where a side does not have it.
func mergeTask(text versions[string], byLine LineMerge) (string, error) {
	switch {
	case text.local == text.ancestor || text.local == text.published:
		return text.published, nil
	case text.published == text.ancestor:
		return text.local, nil
	}
	was, theirs, ours := splitTask(text.ancestor), splitTask(text.published), splitTask(text.local)
	switch {
	case ours.differsOnlyByTickOrID(was) && theirs.differsOnlyByTickOrID(was):
	case ours.differsOnlyByTickOrID(was):
		return text.published, nil
	case theirs.differsOnlyByTickOrID(was) || theirs.task == nil:
		return text.local, nil
	case ours.task == nil:
		return text.published, nil
	}
	notes, err := byLine(was.notes, theirs.notes, ours.notes)
	line, _, _ := strings.Cut(ours.doc.Apply(ours.editsFrom(was, theirs)...), "\n")
	indent := strings.TrimSuffix(text.local, strings.TrimLeft(text.local, " \t"))
	return indent + line + "\n" + notes, err
}

// editsFrom returns the edits that bring into a task's line what only the other
// side has changed.
func (p taskParts) editsFrom(was, other taskParts) []markdown.Edit {
	var edits []markdown.Edit
	box := p.task.source.item.Box
	if wasTicked := was.task != nil && was.task.source.item.Box.Ticked; box.Ticked == wasTicked && other.task.source.item.Box.Ticked != wasTicked {
		edits = append(edits, box.Tick(!wasTicked))
	}
	if start := p.task.source.id.End; p.title == was.title {
		edits = append(edits, markdown.Edit{Span: markdown.Span{Start: start, End: start + len(p.title)}, Text: other.title})
	}
	all := maps.Clone(p.fields)
	maps.Copy(all, other.fields)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if p.fields[name] == was.fields[name] && other.fields[name] != was.fields[name] {
			edits = append(edits, p.task.setField(name, other.fields[name]))
		}
	}
	return edits
}

// WithoutVerdicts returns a plan commit's message without the receipts that
// speak only for the code that was checked: a phase's closing, and reviews.
func WithoutVerdicts(message string) string {
	hadAny := false
	var kept []string
	for line := range strings.Lines(message) {
		if r, ok := parseReceipt(trimBullets(line)); ok && (r.kind == kindPhase || r.kind == kindReview) {
			hadAny = true
		} else if ok {
			kept = append(kept, r.String())
		}
	}
	if !hadAny {
		return message
	}
	return Message(PlanCommitPrefix+"update the plan", "", kept...)
}

// HasReceipts reports whether a commit's message holds any.
func HasReceipts(message string) bool {
	return slices.ContainsFunc(strings.Split(message, "\n"), func(line string) bool {
		_, ok := parseReceipt(trimBullets(line))
		return ok
	})
}

// Lists reports whether a backlog has a task under its ID and its title.
func Lists(backlog string, task Task) bool {
	parsed, _ := ParseBacklog(backlog) // one that cannot be read lists nothing
	return slices.ContainsFunc(parsed.Tasks, func(other Task) bool {
		return other.ID == task.ID && Fingerprint(other.Title) == Fingerprint(task.Title)
	})
}

// OnlyIn returns the tasks of one backlog that another does not list.
func OnlyIn(backlog, other string) []Task {
	if backlog == other {
		return nil
	}
	own, _ := ParseBacklog(backlog) // one that cannot be read lists nothing
	others, _ := ParseBacklog(other)
	listed := map[string]bool{}
	for _, task := range others.taskPointers() {
		listed[idAndTitleKey(task)] = true
	}
	return slices.DeleteFunc(own.Tasks, func(task Task) bool { return listed[idAndTitleKey(&task)] })
}
