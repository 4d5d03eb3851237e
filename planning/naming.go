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

type namer struct {
	Naming
	plan  *Plan
	inUse map[string]bool
	tried map[string]int // how many of the IDs given to a title
	last  int
}

func newNamer(plan *Plan) *namer {
	n := &namer{Naming: plan.options.Naming, plan: plan}
	n.Prefix = cmp.Or(n.Prefix, "T")
	return n
}

// NextID returns the ID that the next new task would get.
func (p *Plan) NextID() string { return newNamer(p).fresh() }

func (n *namer) name(title string) string {
	n.survey()
	if len(n.Given) == 0 {
		return n.fresh()
	}
	fingerprint := Fingerprint(title)
	for _, id := range n.Given[fingerprint][n.tried[fingerprint]:] {
		if n.tried[fingerprint]++; !n.inUse[id] {
			n.inUse[id] = true
			return id
		}
	}
	return n.fresh()
}

func (n *namer) fresh() string {
	n.survey()
	n.last++
	return n.Prefix + strconv.Itoa(n.last)
}

func isSmallNumber(text string) bool {
	const longest = 9
	return text != "" && len(text) <= longest && strings.Trim(text, "0123456789") == ""
}

// survey finds the highest number that a task, a dependency or a receipt
// uses, in the archive too.
func (n *namer) survey() {
	if n.inUse != nil {
		return
	}
	n.inUse, n.tried = map[string]bool{}, map[string]int{}
	note := func(ids ...string) {
		for _, id := range ids {
			if digits, ok := strings.CutPrefix(strings.ToUpper(id), n.Prefix); ok && isSmallNumber(digits) {
				number, _ := strconv.Atoi(digits) // it is one
				n.last = max(n.last, number)
			}
		}
	}
	for _, tasks := range [][]Task{n.plan.backlog.Tasks, n.plan.Archive().backlog.Tasks} {
		for _, task := range tasks {
			n.inUse[task.ID] = true
			note(task.ID)
			note(task.Deps...)
		}
	}
	for _, e := range n.plan.receipts.tasks {
		note(e.id)
	}
	for _, ids := range n.Given {
		note(ids...)
	}
}

// GivenIDs returns the value of Naming.Given for the next reading: the IDs
// given so far whose tasks are still in the backlog.
func (p *Plan) GivenIDs() map[string][]string {
	given := map[string][]string{}
	known := map[string]bool{}
	for _, ids := range p.namer.Given {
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
