package importer

import "fmt"

// Counts says how much of a source is new.
type Counts struct {
	Phases, Requirements, Tasks int
	Claimed, Implied            int // among the tasks
	Contexts                    int
}

// Report says what became of one source.
type Report struct {
	Kind, File string
	Added      Counts
	Present    int      // tasks that an earlier import brought
	Preview    []string // a line for each new task
	Remarks    []string
}

// Result is the outcome of an import.
type Result struct {
	Files   map[string]string // those that change, by path within the plan's folder
	Reports []Report
	Skipped []string
}

func (c *Counts) count(t *task) {
	c.Tasks++
	if t.done {
		c.Claimed++
	}
	if t.implied {
		c.Implied++
	}
}

// warnings tell the owner what did not carry over as it was.
type warnings []string

func (w *warnings) add(format string, args ...any) { *w = append(*w, fmt.Sprintf(format, args...)) }

// addAbout makes a warning about some things, if there are any.
func (w *warnings) addAbout(things []string, what string) {
	if len(things) > 0 {
		w.add("%s: %s", what, joinList(things))
	}
}
