package planning

import (
	"cmp"
	"strconv"
	"strings"
)

// Naming says which IDs go to tasks that have none.
type Naming struct {
	// Prefix comes before the number; "T" by default.
	Prefix string
	// Given holds the IDs given earlier, by the fingerprint of the title. A
	// stale editor can save over an ID, and the task must get the same again.
	Given map[string][]string
}

type idAssigner struct {
	Naming
	plan  *Plan
	inUse map[string]bool
	tried map[string]int // how many of the IDs given to a title
	last  int
}

func newIDAssigner(plan *Plan) *idAssigner {
	n := &idAssigner{Naming: plan.options.Naming, plan: plan}
	n.Prefix = cmp.Or(n.Prefix, "T")
	return n
}

// NextID returns the ID that the next new task would get.
func (p *Plan) NextID() string { return newIDAssigner(p).nextID() }

func (a *idAssigner) idFor(title string) string {
	a.scanUsedIDs()
	if len(a.Given) == 0 {
		return a.nextID()
	}
	fingerprint := Fingerprint(title)
	for _, id := range a.Given[fingerprint][a.tried[fingerprint]:] {
		if a.tried[fingerprint]++; !a.inUse[id] {
			a.inUse[id] = true
			return id
		}
	}
	return a.nextID()
}

func (a *idAssigner) nextID() string {
	a.scanUsedIDs()
	a.last++
	return a.Prefix + strconv.Itoa(a.last)
}

func isSmallNumber(text string) bool {
	const longest = 9
	return text != "" && len(text) <= longest && strings.Trim(text, "0123456789") == ""
}

// scanUsedIDs finds the highest number that a task, a dependency or a receipt
// uses, in the archive too.
func (a *idAssigner) scanUsedIDs() {
	if a.inUse != nil {
		return
	}
	a.inUse, a.tried = map[string]bool{}, map[string]int{}
	note := func(ids ...string) {
		for _, id := range ids {
			if digits, ok := strings.CutPrefix(strings.ToUpper(id), a.Prefix); ok && isSmallNumber(digits) {
				number, _ := strconv.Atoi(digits) // it is one
				a.last = max(a.last, number)
			}
		}
	}
	for _, tasks := range [][]Task{a.plan.backlog.Tasks, a.plan.Archive().backlog.Tasks} {
		for _, task := range tasks {
			a.inUse[task.ID] = true
			note(task.ID)
			note(task.Deps...)
		}
	}
	for _, e := range a.plan.receipts.tasks {
		note(e.id)
	}
	for _, ids := range a.Given {
		note(ids...)
	}
}

// GivenIDs returns the value of Naming.Given for the next reading: the IDs
// given so far whose tasks are still in the backlog.
func (p *Plan) GivenIDs() map[string][]string {
	given := map[string][]string{}
	known := map[string]bool{}
	for _, ids := range p.idAssigner.Given {
		for _, id := range ids {
			known[id] = true
		}
	}
	for _, task := range p.Tasks {
		if !task.source.hasID || known[task.ID] {
			fingerprint := Fingerprint(task.Title)
			given[fingerprint] = append(given[fingerprint], task.ID)
		}
	}
	return given
}
