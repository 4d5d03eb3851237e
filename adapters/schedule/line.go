package schedule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"kelix/loop/fault"
	"kelix/markdown/lazy"
)

const (
	// longestLine stays under vixie cron's limit of 1,000 bytes for a command.
	longestLine = 990
	// lineMarker tells kelix's lines from those that the owner wrote.
	lineMarker = " # kelix cron"
	// escapedHash spells a #, at which busybox crond would end the line even in quotes.
	escapedHash = `"$(printf '\043')"`
)

// Line returns the run's crontab line, and the path that it has room for.
// Checks call programs that their text does not name, so that is the whole
// path if it fits. If not, the programs' folders have the first claim.
func (r Run) Line(programs []string) (string, Path, error) {
	if err := r.check(); err != nil {
		return "", nil, err
	}
	whole := r.Path
	// The order stays as it was, for it decides between programs of one name.
	with := func(folders Path) Run {
		r.Path = whole.Without(whole.Without(folders))
		return r
	}
	kept := whole.foldersWith(append([]string{"sh"}, programs...))
	for _, folder := range whole.Without(kept) {
		if more := append(slices.Clone(kept), folder); len(with(more).line()) <= longestLine {
			kept = more
		}
	}
	fitted := with(kept)
	line := fitted.line()
	if len(line) > longestLine {
		return "", nil, fault.New(fault.Setup, fmt.Sprintf("the line needs %d bytes, and cron has room for %d", len(line), longestLine),
			"move the repository or the programs to shorter paths, or use --systemd or --launchd")
	}
	return line, fitted.Path, nil
}

func (r Run) line() string {
	words := []string{r.Every.cronFields()}
	for _, v := range r.environment() {
		words = append(words, v.name+"="+quote(v.value))
	}
	for _, word := range append([]string{r.Kelix}, r.arguments()...) {
		words = append(words, quote(word))
	}
	return strings.Join(words, " ") + lineMarker
}

var (
	plainWord = lazy.Regexp(`^[\w/.:,@+-]+$`)
	// A piece ends after a backslash, since some crons halve two in a row.
	quotablePieces = lazy.Regexp(`[%'#]|[^%'#\\]*\\|[^%'#\\]+`)
)

// quote makes one shell word that survives cron. Vixie cron turns \% into %
// and busybox crond leaves it to the shell, so the two agree only outside quotes.
func quote(word string) string {
	return quotablePieces().ReplaceAllStringFunc(word, func(piece string) string {
		switch {
		case piece == "%" || piece == "'":
			return `\` + piece
		case piece == "#":
			return escapedHash
		case plainWord().MatchString(piece):
			return piece
		}
		return "'" + piece + "'"
	})
}

// entry is what one of kelix's lines says.
type entry struct{ root, branch, path, envFile string }

var markedLine = lazy.Regexp(`^\s*(?:@\w+|[\d*~]\S*(?:\s+\S+){4})\s+(.*)` + lineMarker + `\s*$`)

// parseLine recognises a line of kelix's, also after the owner has changed its
// times or sent its output elsewhere.
func parseLine(line string) (found entry, ok bool) {
	match := markedLine().FindStringSubmatch(line)
	if match == nil {
		return entry{}, false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(strings.ReplaceAll(match[1], escapedHash, "'#'")), "")
	if err != nil {
		return entry{}, false
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, isCall := node.(*syntax.CallExpr); isCall && !ok {
			found = entryOf(call)
			ok = found.root != "" && found.branch != ""
		}
		return !ok
	})
	return found, ok
}

func entryOf(call *syntax.CallExpr) entry {
	after := func(flag string) string {
		if at := slices.IndexFunc(call.Args, func(word *syntax.Word) bool { return word.Lit() == flag }); at >= 0 && at+1 < len(call.Args) {
			return unquote(call.Args[at+1])
		}
		return ""
	}
	found := entry{root: after("-C"), branch: cmp.Or(after("--branch"), after("--base")), envFile: after("--env-file")}
	for _, assign := range call.Assigns {
		if assign.Name.Value == "PATH" && assign.Value != nil {
			found.path = unquote(assign.Value)
		}
	}
	return found
}

func unquote(word *syntax.Word) string {
	fields, _ := expand.Fields(&expand.Config{}, word) // none where only a shell could tell
	return strings.Join(fields, " ")
}
