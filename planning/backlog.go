package planning

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"kelix/markdown"
)

// Status is the value of a task's status field.
type Status string

// The statuses that a task's line may give.
const (
	StatusReady    Status = "ready"
	StatusDone     Status = "done"
	StatusBlocked  Status = "blocked"
	StatusProposed Status = "proposed"
)

const (
	defaultPriority = 50
	defaultAttempts = 3
)

// Task is one checkbox of the backlog.
type Task struct {
	ID        string
	Title     string
	Line      int
	Ticked    bool // by its box, or by "status: done"
	Status    Status
	ByRunner  bool
	Priority  int
	Attempts  int // how many may fail before the task is blocked
	Phase     string
	Deps      []string
	Reqs      []string
	Files     []string // globs of what it is expected to change
	Allow     []string
	Review    Level  // "" without the field
	TDD       *bool  // likewise nil
	NoProof   bool   // by "proof: none"
	Model     string // or profile, for the executor
	Notes     string
	Verify    []string
	Diagnosis string
	Origin    string // the task whose agent proposed it
	Question  string // that an agent has asked, while it is open
	// Recheck is true if the task was reopened only for what it depends on.
	Recheck bool

	answers  int
	answered bool
	source   taskSource
	problems []Problem
}

// taskSource is where a task's parts stand in the backlog.
type taskSource struct {
	item   *markdown.Item
	hasID  bool
	id     markdown.Span // with its colon and the space after it
	status markdown.Span // the field's value; empty without the field
	end    int           // where another field would go
}

// Backlog is the parsed backlog.md.
type Backlog struct {
	Tasks []Task

	doc      markdown.Document
	problems []Problem
}

// hasUnknownBox reports whether a text starts with a box such as [-] or [✓].
func hasUnknownBox(text string) bool {
	inside, opens := strings.CutPrefix(text, "[")
	mark, size := utf8.DecodeRuneInString(inside)
	rest, closes := strings.CutPrefix(inside[size:], "]")
	return opens && closes && !unicode.In(mark, unicode.Letter, unicode.Number) && (rest == "" || markdown.TrimLeft(rest) != rest)
}

// ParseBacklog reads a backlog. It returns a problem only if no part of the
// file can be trusted; lesser ones come out of Assess.
func ParseBacklog(source string) (Backlog, *Problem) {
	doc, problem := parseFile(BacklogFile, source)
	if problem != nil {
		return Backlog{}, problem
	}
	backlog := Backlog{
		Tasks:    make([]Task, 0, len(doc.Items)),
		doc:      doc,
		problems: slices.Concat(unclosedBlockProblems(BacklogFile, doc, markdown.IsCheckbox), colourCodeProblems(doc)),
	}
	notesEnd := 0
	for i := range doc.Items {
		switch item := &doc.Items[i]; {
		case item.Span.Start < notesEnd:
		case item.Box == nil:
			if hasUnknownBox(item.Text) {
				backlog.addWarning(item, "this box is neither [ ] nor [x], so the line is not a task", "write [ ] to have it run")
			}
		case item.Text == "" && len(item.Body) == 0:
			backlog.addWarning(item, "this checkbox is empty", "write a task after it, or remove the line")
		default:
			backlog.Tasks = append(backlog.Tasks, parseTask(doc, item))
			notesEnd = item.Span.End
		}
	}
	return backlog, nil
}

// Source returns the text that the backlog was parsed from.
func (b Backlog) Source() string { return b.doc.Source }

func (b *Backlog) addWarning(item *markdown.Item, cause, hint string) {
	b.problems = append(b.problems, Problem{File: Path(BacklogFile), Line: item.Line.Number, Cause: cause, Hint: hint, Warning: true})
}

func parseTask(doc markdown.Document, item *markdown.Item) Task {
	task := Task{
		Line: item.Line.Number, Status: StatusReady, Priority: defaultPriority, Attempts: defaultAttempts,
		Notes: doc.Dedent(item.Body), source: taskSource{item: item},
	}
	task.parseLine()
	task.Ticked = item.Box.Ticked || task.Status == StatusDone

	notes := parseNotes(doc, item.Body)
	var problems []Problem
	task.Verify, problems = verifyCommands(BacklogFile, *item, notes)
	task.problems = append(task.problems, problems...)
	task.readRunnerNotes(notes)
	task.NoProof = task.NoProof || hasNoProofNote(notes)
	return task
}

func (t *Task) addError(cause, hint string) {
	t.problems = append(t.problems, Problem{File: Path(BacklogFile), Line: t.Line, Cause: cause, Hint: hint})
}

func (t *Task) addWarning(cause, hint string) {
	t.addError(cause, hint)
	t.problems[len(t.problems)-1].Warning = true
}
