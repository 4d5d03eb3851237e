package report

import (
	"fmt"
	"slices"
	"strings"

	"kelix/markdown"
	"kelix/planning"
)

// Markdown returns the page's lines. Beyond a size in bytes, unless that is 0,
// tables are cut short.
func (p Page) Markdown(limit int) []string {
	var lines []string
	size := 0
	add := func(more ...string) {
		lines, size = append(lines, more...), size+len(strings.Join(more, "\n"))+1
	}
	if p.Title != "" {
		add("# "+markdown.Escape(p.Title), "")
	}
	add(markdown.Escape(p.Subtitle))
	for _, s := range p.Shown() {
		add("", "## "+s.Title, "")
		if len(s.Rows) == 0 {
			add(s.Empty)
			continue
		}
		add("| "+strings.Join(s.Head, " | ")+" |", strings.Repeat("|---", len(s.Head))+"|")
		for i, row := range s.Rows {
			if limit > 0 && size > limit {
				add("", fmt.Sprintf("And %d more rows, which `kelix report --format md` has.", len(s.Rows)-i))
				break
			}
			add(markdownRow(row))
		}
		if s.Note != "" {
			add("", markdown.Escape(s.Note))
		}
	}
	return lines
}

// Shown leaves out the sections that have nothing to say.
func (p Page) Shown() []Section {
	return slices.DeleteFunc(slices.Clone(p.Sections), func(s Section) bool { return len(s.Rows) == 0 && s.Empty == "" })
}

func markdownRow(row []Cell) string {
	cells := make([]string, len(row))
	for i, cell := range row {
		var spans []string
		for _, each := range cell.Code {
			if cell.Names { // a squash makes a commit's message of the body, and that has no code spans
				each = markdown.Inert(each)
			}
			spans = append(spans, strings.ReplaceAll(markdown.InlineCode(each), "|", `\|`))
		}
		var lines []string
		for _, each := range cell.List {
			lines = append(lines, markdown.Escape(planning.Inert(each)))
		}
		cells[i] = strings.TrimSpace(markdown.Escape(cell.Text) + strings.Join(lines, "<br>") + strings.ReplaceAll(cell.URL, "|", "%7C") + " " + strings.Join(spans, ", "))
	}
	return "| " + strings.Join(cells, " | ") + " |"
}
