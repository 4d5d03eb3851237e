package terminal

import (
	"io"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// style is how a kind of text looks. The zero value is plain.
type style struct{ attributes ansi.Style }

// Render ends the style with each line, so that a line can be cut or redrawn alone.
func (s style) Render(words string) string {
	// A tab has no fixed width, which columns need.
	words = strings.ReplaceAll(words, "\t", "    ")
	if s.attributes == nil {
		return words
	}
	start, end := s.attributes.String(), ansi.Style{}.Reset().String()
	return start + strings.ReplaceAll(words, "\n", end+"\n"+start) + end
}

// wantsColour follows no-color.org and the CLICOLOR convention, and then asks what the terminal can do.
func wantsColour(out io.Writer) bool {
	file, isFile := out.(*os.File)
	switch force := os.Getenv("CLICOLOR_FORCE"); {
	case os.Getenv("NO_COLOR") != "":
		return false
	case force != "" && force != "0":
		return true
	case os.Getenv("CLICOLOR") == "0" || os.Getenv("CI") != "" || !isFile || !term.IsTerminal(int(file.Fd())):
		return false
	}
	name := os.Getenv("TERM")
	return strings.Contains(name, "color") || strings.Contains(name, "ansi") ||
		slices.Contains([]string{"xterm", "linux", "alacritty", "contour", "rio", "wezterm", "xterm-ghostty", "xterm-kitty"}, name) ||
		slices.Contains([]string{"truecolor", "24bit", "true", "yes"}, strings.ToLower(os.Getenv("COLORTERM"))) ||
		os.Getenv("GOOGLE_CLOUD_SHELL") == "true"
}
