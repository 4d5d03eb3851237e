// Package report lays out what has happened and the evidence for it, once, and
// writes that as Markdown or HTML.
package report

import (
	"fmt"
	"strings"
	"time"

	"kelix/planning"
)

// Page is a titled list of sections. All of its text is plain, and on one line.
type Page struct {
	Title, Subtitle string
	Sections        []Section
	Diffs           []Diff // which only the HTML shows
	// Waiting repeats in a line what needs the owner, for a screen whose top has scrolled away.
	Waiting string
}

// Section is a table, or the sentence that stands for an empty one.
type Section struct {
	Title  string
	Empty  string
	Head   []string
	Rows   [][]Cell
	Urgent bool
	Note   string // below the table
}

// Cell is a text, with commands or hashes after it.
type Cell struct {
	Text string
	Code []string
	// State is true for the state of a task, a requirement or a phase.
	State bool
	// Grade is set if the cell gives one.
	Grade planning.Grade
	// Names is true if Code is agents' text, which nobody is to copy and run.
	Names bool
	// IsCommits is true if Code is hashes, which lead to the page's diffs.
	IsCommits bool
	// List has texts that each take a line.
	List []string
	URL  string
}

func (c Cell) String() string {
	return strings.TrimSpace(c.Text + strings.Join(c.List, "; ") + c.URL + " " + strings.Join(c.Code, ", "))
}

func list(texts []string) (c Cell) {
	for _, each := range texts {
		c.List = append(c.List, planning.OneLine(each, len(each)))
	}
	return c
}

func text(format string, args ...any) Cell {
	const longest = 600
	return Cell{Text: planning.OneLine(fmt.Sprintf(format, args...), longest)}
}

func code(list ...string) (c Cell) {
	const longest = 300
	for _, each := range list {
		if each != "" {
			c.Code = append(c.Code, planning.OneLine(each, longest))
		}
	}
	return c
}

func state[S ~string](s S) Cell { return Cell{Text: string(s), State: true} }

func commits(hashes ...string) Cell {
	c := code(hashes...)
	c.IsCommits = true
	for i, hash := range c.Code {
		c.Code[i] = hash[:min(8, len(hash))]
	}
	return c
}

func timeText(at time.Time) string { return at.Local().Format("Mon 2 Jan 15:04") }

// Scrubbed passes every cell through a function that masks secrets.
func (p Page) Scrubbed(scrub func(string) string) Page {
	for _, section := range p.Sections {
		for _, row := range section.Rows {
			for i := range row {
				row[i].Text = scrub(row[i].Text)
				for n, each := range row[i].Code {
					row[i].Code[n] = scrub(each)
				}
				for n, each := range row[i].List {
					row[i].List[n] = scrub(each)
				}
			}
		}
	}
	return p
}
