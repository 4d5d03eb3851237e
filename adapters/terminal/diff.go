package terminal

import (
	"cmp"
	"fmt"
	"strings"

	"kelix/loop/overview"
)

// MarkedDiff prints a patch with the findings and the missed mutants at their lines. In a pipe they
// come first instead, each with its line, where git apply passes over them.
func (s *Screen) MarkedDiff(diff overview.MarkedDiff) {
	lines := strings.SplitAfter(diff.Patch, "\n")
	printed := 0
	for _, mark := range diff.Marks {
		if s.file != nil {
			s.Patch(strings.Join(lines[printed:mark.After], ""))
			printed = mark.After
		}
		if s.Say("%s", s.warn.Render("! "+safeText(mark.String()))); s.file == nil && mark.IsAtLine {
			s.Say("!   %d | %s", mark.Line, stripControls(lines[mark.After-1][1:]))
		}
	}
	s.Patch(strings.Join(lines[printed:], ""))
}

// DiffHeading says which commit or held change a diff is of.
func (s *Screen) DiffHeading(diff overview.MarkedDiff) {
	s.Say("%s", s.bold.Render(fmt.Sprintf("%s %s", cmp.Or(shortHash(diff.Commit), diff.Change), safeText(diff.Subject))))
}
