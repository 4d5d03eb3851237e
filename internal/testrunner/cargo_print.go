package testrunner

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"kelix/markdown/lazy"
)

const (
	cargoMessage     = `{"reason":"`
	cargoLastMessage = `{"reason":"build-finished"`
)

var cargoProgress = lazy.Regexp(`^(?: +(?:Adding|Blocking|Compiling|Doc-tests|Downloaded|Downloading|Finished|Locking|Running|Updating) |warning: .* generated \d+ warning)`)

// cargoPrinter undoes what kelix changed in the output of cargo test.
type cargoPrinter struct {
	hidesMessages, hidesProgress, isTerse bool
	total                                 string
	done, column                          int
}

func (p *cargoPrinter) textOf(line string) string {
	if p.hidesMessages && strings.HasPrefix(line, cargoMessage) {
		p.hidesMessages = !strings.HasPrefix(line, cargoLastMessage)
		return ""
	}
	if !p.hidesProgress && !p.isTerse {
		return line
	}
	plain := strings.TrimSuffix(ansi.Strip(line), "\n")
	if p.hidesProgress && cargoProgress().MatchString(plain) {
		return ""
	}
	if match := cargoStart().FindStringSubmatch(plain); match != nil {
		p.total, p.done, p.column = match[1], 0, 0
	}
	if match := cargoResult().FindStringSubmatch(plain); match != nil && p.isTerse && strings.HasPrefix(plain, match[0]) && match[2] != "" {
		return p.terse(match[1], match[2])
	}
	return line
}

// terse gives a test one character, as libtest does with -q.
func (p *cargoPrinter) terse(name, result string) (text string) {
	const width = 87
	if result == "FAILED" {
		if p.column > 0 {
			text = fmt.Sprintf(" %d/%s\n", p.done, p.total)
		}
		p.done, p.column = p.done+1, 0
		return text + name + " --- FAILED\n"
	}
	p.done, p.column, text = p.done+1, (p.column+1)%width, "."
	if result == "ignored" {
		text = "i"
	}
	if p.column == 0 {
		text += fmt.Sprintf(" %d/%s\n", p.done, p.total)
	}
	return text
}
