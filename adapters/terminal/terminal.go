// Package terminal shows runs and their results: live and in colour for a
// person, and as plain lines in a pipe.
package terminal

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"kelix/loop/fault"
	"kelix/loop/prompt"
	"kelix/planning"
)

// Screen is one output stream.
type Screen struct {
	out                  io.Writer
	file                 *os.File // nil unless it is a terminal
	good, bad, warn, dim style
	bold                 style
	scrub                func(string) string
}

// NewScreen styles a stream if it is a terminal.
func NewScreen(out io.Writer) *Screen {
	s := &Screen{out: out, scrub: func(text string) string { return text }}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		s.file = file
	}
	if wantsColour(out) {
		var plain ansi.Style
		s.good, s.bad, s.warn = style{plain.ForegroundColor(ansi.Green)}, style{plain.ForegroundColor(ansi.Red)}, style{plain.ForegroundColor(ansi.Yellow)}
		s.dim, s.bold = style{plain.Faint()}, style{plain.Bold()}
	}
	return s
}

// Scrubbing returns the screen, which from now on passes each line through a function that masks secrets.
func (s *Screen) Scrubbing(scrub func(string) string) *Screen {
	s.scrub = scrub
	return s
}

// Say prints a line.
func (s *Screen) Say(format string, args ...any) {
	fmt.Fprintln(s.out, s.scrub(fmt.Sprintf(format, args...)))
}

// sayTruncated prints a line, cut to the terminal's width.
func (s *Screen) sayTruncated(line string) {
	const pipeWidth = 200
	s.Say("%s", strings.TrimRight(ansi.Truncate(s.scrub(line), cmp.Or(s.width(), pipeWidth), "…"), " "))
}

// width is 0 where it is unknown.
func (s *Screen) width() int {
	if s.file == nil {
		return 0
	}
	width, _, _ := term.GetSize(int(s.file.Fd())) // 0 on failure
	return width
}

func (s *Screen) height() int {
	_, height, _ := term.GetSize(int(s.file.Fd())) // 0 on failure
	return height
}

// safeText makes the owner's or an agent's words safe to show: an escape sequence
// in them must not reach the terminal.
func safeText(words string) string {
	const longest = 1000
	return planning.OneLine(ansi.Strip(words), longest)
}

// wholeText is safeText for words that may hold a question, which cannot be answered in part.
func wholeText(words string) string { return planning.OneLine(ansi.Strip(words), len(words)) }

func (s *Screen) hint(indent, hint string) {
	if hint != "" {
		s.Say("%s  %s", indent, s.dim.Render("hint: "+safeText(hint)))
	}
}

const longestOutput = 1500

// Fault prints an error with its hint, and the output that explains it.
func (s *Screen) Fault(f *fault.Error) {
	cause := safeText(f.Cause)
	if f.Kind == fault.Owner { // who may be asked something
		cause = wholeText(f.Cause)
	}
	s.Say("%s %s", s.bad.Render("kelix:"), cause)
	s.quote("  ", prompt.Excerpt(f.Output, longestOutput))
	s.hint("", f.Hint)
}

// quote prints a program's output.
func (s *Screen) quote(indent, output string) {
	for line := range strings.Lines(output) {
		s.Say("%s| %s", indent, stripControls(line))
	}
}

// stripControls keeps a line's spacing, and nothing that a terminal would act on.
func stripControls(line string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return -1
		}
		return r
	}, ansi.Strip(line))
}

// usage is "" where nothing was reported.
func usage(tokens int, cost *float64) string {
	var parts []string
	if cost != nil {
		parts = append(parts, dollars(*cost))
	}
	if tokens > 0 {
		parts = append(parts, count(tokens, "token"))
	}
	return strings.Join(parts, ", ")
}

func dollars(usd float64) string {
	if usd > 0 && usd < 0.1 {
		return fmt.Sprintf("$%.4f", usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}

// Problems prints what lint found.
func (s *Screen) Problems(problems []planning.Problem) {
	for _, problem := range problems {
		s.Say("%s", safeText(problem.String()))
		s.hint("", problem.Hint)
	}
	errors := len(planning.Errors(problems))
	if len(problems) == 0 {
		s.Say("%s", s.good.Render("The plan and the config are in order."))
	} else {
		s.Say("%s, %s", count(errors, "error"), count(len(problems)-errors, "warning"))
	}
}

// Blockers prints the first of the things that need the owner, with hints.
// The flags are those that aim a command at the branch in question.
func (s *Screen) Blockers(heading string, blockers []planning.Blocker, flags string) {
	const most = 10
	if len(blockers) == 0 {
		return
	}
	s.Say("%s", s.warn.Render(heading))
	for _, blocker := range blockers[:min(most, len(blockers))] {
		var aimed []string
		for _, command := range blocker.Commands() {
			aimed = append(aimed, command, command+flags)
		}
		aim := strings.NewReplacer(aimed...)
		s.Say("  %s", wholeText(aim.Replace(blocker.Cause)))
		s.hint("  ", aim.Replace(blocker.Hint))
	}
	if rest := len(blockers) - most; rest > 0 {
		s.Say("  and %d more; kelix status --json lists them all", rest)
	}
}

func count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

func shortHash(hash string) string { return hash[:min(8, len(hash))] }

// table returns the rows as lines with their columns aligned.
func table(rows [][]string) []string {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	lines := make([]string, len(rows))
	for n, row := range rows {
		for i, cell := range row {
			lines[n] += cell + strings.Repeat(" ", widths[i]-ansi.StringWidth(cell)+2)
		}
		lines[n] = strings.TrimRight(lines[n], " ")
	}
	return lines
}
