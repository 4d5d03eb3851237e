package planning

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Level says how closely a task's work is reviewed. Levels compare in order.
type Level string

// The levels of review.
const (
	L0 Level = "L0" // none
	L1 Level = "L1" // with its phase, after it has landed
	L2 Level = "L2" // before it lands
	L3 Level = "L3" // and then by the owner
)

// Levels lists them.
var Levels = []string{string(L0), string(L1), string(L2), string(L3)}

// LevelNames has their names, in the same order.
var LevelNames = []string{"none", "phase", "task", "owner"}

// LevelOf returns the level that a number or a name stands for, in any case, or else "".
func LevelOf(text string) Level {
	for i, level := range Levels {
		if strings.EqualFold(text, level) || strings.EqualFold(text, LevelNames[i]) {
			return Level(level)
		}
	}
	return ""
}

// Verdict is what a reviewer made of some work.
type Verdict string

// The verdicts. A reviewer gives one of the first two.
const (
	Accept         Verdict = "accept"
	Rework         Verdict = "rework"
	PendingVerdict Verdict = "pending"
	NoVerdict      Verdict = "none"
)

// Review is what a receipt records of one. Its zero value is none at all.
type Review struct {
	Level    Level
	Verdict  Verdict
	Approved bool // by the owner
}

const approvedDetail = "approved"

func (r Review) String() string {
	text := strings.TrimSpace(string(cmp.Or(r.Level, L0)) + " " + string(r.Verdict))
	if r.Approved {
		text += " " + approvedDetail
	}
	return text
}

// ReviewTrailers returns the receipts of a review of the tasks.
func ReviewTrailers(review Review, tasks ...*TaskStatus) (lines []string) {
	for _, task := range tasks {
		if review.Level > L0 {
			lines = append(lines, receipt{kindReview, task.ID, Fingerprint(task.Title), review.String()}.String())
		}
	}
	return lines
}

// reviewOf returns the last word on the work that a task's receipt stands for.
func (r *Receipts) reviewOf(task *receiptEntry) (review Review) {
	for _, e := range r.entries[receiptKey{kindReview, task.id}] {
		words := strings.Fields(e.detail)
		if e.state != inEffect || e.commit.order < task.commit.order || len(words) < 2 {
			continue
		}
		// Inside a squashed message, order means nothing.
		if found := (Review{Level(words[0]), Verdict(words[1]), slices.Contains(words, approvedDetail)}); review.Level == "" || found.Verdict != PendingVerdict {
			review = found
		}
	}
	return review
}

// Level returns the task's level, given the project's. Only the owner can lower it.
func (t *TaskStatus) Level(project Level) Level {
	if t.Review == "" || t.Unapproved {
		return max(t.Review, project)
	}
	return t.Review
}

// Unreviewed returns the landed tasks that wait for the review of a phase, or
// with nil, for that of the tasks in none.
func (p *Plan) Unreviewed(phase *PhaseStatus, project Level) []*TaskStatus {
	tasks := slices.Clone(p.Tasks)
	if phase != nil {
		tasks = phase.Verified()
	}
	return slices.DeleteFunc(tasks, func(t *TaskStatus) bool {
		switch {
		case t.State != Verified || t.Attested:
			return true
		case t.Reviewed.Verdict == PendingVerdict: // only the owner's own line, or config, can call it off
			return t.Level(project) == L0 && !t.ByRunner || phase == nil && (t.phase != nil || len(t.Requirements) > 0)
		}
		return phase == nil || t.Reviewed.Level != "" || t.Level(project) == L0
	})
}

// IsShared reports whether a commit holds the receipt of any other task.
func (p *Plan) IsShared(commit string, task *TaskStatus) bool {
	return slices.ContainsFunc(p.receipts.commits[commit].entries, func(e *receiptEntry) bool { return e.kind == kindTask && e.id != task.ID })
}

// Downstream returns the tasks that depend on one, directly or not.
func (p *Plan) Downstream(task *TaskStatus) []*TaskStatus {
	dependents := map[*TaskStatus][]*TaskStatus{}
	for _, other := range p.Tasks {
		for _, dep := range other.deps {
			dependents[dep] = append(dependents[dep], other)
		}
	}
	found := map[*TaskStatus]bool{}
	for queue := dependents[task]; len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; !found[next] && next != task {
			found[next], queue = true, append(queue, dependents[next]...)
		}
	}
	return slices.DeleteFunc(slices.Clone(p.Tasks), func(t *TaskStatus) bool { return !found[t] })
}

// Unsettled returns the tasks that build, through verified ones, on a task of
// the queue that has been reopened and may yet change under them.
func (p *Plan) Unsettled(queue []*TaskStatus) map[*TaskStatus]bool {
	unsettled := map[*TaskStatus]bool{}
	for _, task := range queue {
		if len(p.receipts.entries[receiptKey{kindTask, task.ID}]) > 0 && !unsettled[task] {
			for _, dependent := range p.Downstream(task) {
				unsettled[dependent] = true
			}
		}
	}
	return unsettled
}

// Rechecks returns the reopenings of the verified tasks that were built on one
// that has changed. With before, it takes only those that landed before it.
func (p *Plan) Rechecks(task *TaskStatus, why string, before bool) (reopenings []Reopening) {
	for _, dependent := range p.Downstream(task) {
		if dependent.State == Verified && (!before || dependent.order < task.order) {
			reopenings = append(reopenings, Reopening{Task: dependent, Why: fmt.Sprintf("this depends on %s, which %s", task.ID, why), Recheck: true})
		}
	}
	return reopenings
}
