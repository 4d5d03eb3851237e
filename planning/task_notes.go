package planning

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"kelix/markdown"
)

// These start the notes that the runner wrote, and so may replace.
const (
	runnerPrefix    = "(kelix) "
	diagnosisPrefix = "diagnosis: " + runnerPrefix
	questionPrefix  = "question: " + runnerPrefix
	reworkPrefix    = "rework: " + runnerPrefix
	recheckPrefix   = "recheck: " + runnerPrefix
	originPrefix    = runnerPrefix + "proposed by the agent of "
)

func (t *Task) readRunnerNotes(notes []note) {
	for _, note := range notes {
		text, isRunners := strings.CutPrefix(note.text, runnerPrefix)
		switch {
		case note.key == "diagnosis":
			t.Diagnosis = text
		case note.key == "origin" && strings.HasPrefix(note.text, originPrefix):
			t.Origin, _, _ = strings.Cut(strings.TrimPrefix(note.text, originPrefix), " ")
		case note.key == "recheck" && isRunners:
			t.Recheck = true
		case note.key == "question" && isRunners:
			question, earlier := cutAnswerCount(text)
			t.Question, t.answered = question, t.answers > earlier // the owner may type it above the question
		case note.key == "answer" && text != "":
			t.answers++
			t.answered = t.Question != ""
		}
	}
}

// A question that follows answers says how many, so that none is taken for its own.
const answerCountPrefix = " (answers before this: "

func cutAnswerCount(text string) (question string, earlier int) {
	at := strings.LastIndex(text, answerCountPrefix)
	if at < 0 {
		return text, 0
	}
	earlier, _ = strconv.Atoi(strings.TrimSuffix(text[at+len(answerCountPrefix):], ")")) // 0 if the owner has edited it
	return text[:at], earlier
}

func (t *Task) notesWithPrefix(mark string) []markdown.Line {
	return slices.DeleteFunc(slices.Clone(t.source.item.Body), func(line markdown.Line) bool {
		return line.Kind != markdown.Prose || !strings.HasPrefix(line.Text, mark)
	})
}

// closeQuestion leaves the question as a plain note, so that its answer does
// not lift a later block.
func (t *Task) closeQuestion() (edits []markdown.Edit) {
	for _, line := range t.notesWithPrefix(questionPrefix) {
		end := line.At + len(questionPrefix)
		edits = append(edits, markdown.Edit{Span: markdown.Span{Start: end - len(runnerPrefix), End: end}})
	}
	return edits
}

func (t *Task) dropNotes(marks ...string) (edits []markdown.Edit) {
	for _, mark := range marks {
		for _, first := range t.notesWithPrefix(mark) {
			for _, line := range t.wholeNote(first) {
				edits = append(edits, markdown.Edit{Span: line.Span})
			}
		}
	}
	return edits
}

// setNote replaces the runner's note of a kind, or adds one. Any words of the owner's follow its text.
func (b Backlog) setNote(task *TaskStatus, mark, text, words string) markdown.Edit {
	const longestNote = 2000
	lines := noteLines(strings.TrimSpace(mark+PlainLine(text, longestNote)), words)
	found := task.notesWithPrefix(mark)
	if len(found) == 0 {
		return b.addNote(task, lines...)
	}
	old := task.wholeNote(found[0])
	first, last := old[0], old[len(old)-1]
	return markdown.Edit{Span: markdown.Span{Start: first.At, End: last.At + len(last.Text)}, Text: strings.Join(lines, b.doc.Newline()+b.doc.Margin(first))}
}

func (b Backlog) addNote(task *TaskStatus, lines ...string) markdown.Edit {
	item := task.source.item
	at := item.Span.End
	if last := len(item.Body) - 1; last >= 0 && (item.Body[last].Kind == markdown.Code || item.Body[last].Kind == markdown.Comment) {
		at = item.Line.Span.End // the notes may end inside a block that they never close
	}
	margin := markdown.Visible(b.doc.Margin(item.Line)) + strings.Repeat(" ", utf8.RuneCountInString(item.Marker)+1)
	for i := range lines {
		lines[i] = margin + lines[i]
	}
	return b.doc.InsertLines(at, lines...)
}

// WithBlocked returns the synced backlog with the task blocked, and the
// diagnosis as its note in place of the runner's last.
func (p *Plan) WithBlocked(task *TaskStatus, diagnosis string) string {
	return p.WithAllBlocked([]*TaskStatus{task}, diagnosis)
}

// WithAllBlocked is WithBlocked for several tasks.
func (p *Plan) WithAllBlocked(tasks []*TaskStatus, diagnosis string) string {
	const longestDiagnosis = 16000 // it may hold a question
	return p.syncWithEdits(tasks, func(t *TaskStatus) []markdown.Edit {
		return append(t.statusEdits(false, StatusBlocked), p.backlog.setNote(t, diagnosisPrefix, "", OneLine(diagnosis, longestDiagnosis)))
	})
}

// WithQuestion returns the synced backlog with the task waiting for an answer.
func (p *Plan) WithQuestion(task *TaskStatus, question string) string {
	return p.syncWithEdits([]*TaskStatus{task}, func(t *TaskStatus) []markdown.Edit {
		note := questionPrefix + PlainLine(question, longestWords)
		if t.answers > 0 {
			note += answerCountPrefix + strconv.Itoa(t.answers) + ")"
		}
		return append(t.statusEdits(false, StatusBlocked), p.backlog.addNote(t, note))
	})
}

// WithAnswer returns the synced backlog with a blocked task answered and ready.
func (p *Plan) WithAnswer(task *TaskStatus, answer string) string {
	task.answered = true
	return p.syncWithEdits([]*TaskStatus{task}, func(t *TaskStatus) []markdown.Edit {
		return append(t.statusEdits(false, p.runnableStatus(t)), p.backlog.addNote(t, noteLines(strings.TrimSpace(answerPrefix), answer)...))
	})
}

// runnableStatus returns the status that lets a task run again, and approves nothing
// that ran without approval.
func (p *Plan) runnableStatus(task *TaskStatus) Status {
	if p.options.Autonomous && task.ByRunner {
		return StatusProposed
	}
	return StatusReady
}

// Reopening is why a verified task has to run again.
type Reopening struct {
	Task *TaskStatus
	Why  string
	// Words are the owner's own. They follow Why whole, with their lines.
	Words string
	// Recheck lets an agent that finds nothing to change confirm the task.
	Recheck bool
	// Notes has the receipts of a reviewer's findings, a line each.
	Notes string
}

// WithSentBack returns the synced backlog with the tasks unticked and told why,
// and those tasks, each once.
func (p *Plan) WithSentBack(reopenings []Reopening) (backlog string, tasks []*TaskStatus) {
	for _, reopening := range reopenings {
		if !slices.Contains(tasks, reopening.Task) {
			tasks = append(tasks, reopening.Task)
		}
	}
	return p.syncWithEdits(tasks, func(t *TaskStatus) []markdown.Edit {
		reopening := reopenings[slices.IndexFunc(reopenings, func(r Reopening) bool { return r.Task == t })]
		mark, other := reworkPrefix, recheckPrefix
		if reopening.Recheck {
			mark, other = other, mark
		}
		return slices.Concat(t.statusEdits(false, p.runnableStatus(t)), t.dropNotes(other), []markdown.Edit{p.backlog.setNote(t, mark, reopening.Why, reopening.Words)})
	}), tasks
}
