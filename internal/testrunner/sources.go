package testrunner

import (
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"kelix/loop/shell"
)

// Reading is bounded, since it comes before each check.
const (
	largestSource   = 256 << 10 // a larger file is a program or a bundle
	mostSourceBytes = 1 << 20
	mostSourceFiles = 200
	mostSourceCalls = 2000
)

// commandSources is what commands say, with the scripts, make recipes and package scripts behind them.
type commandSources struct {
	project fs.FS
	calls   []shell.Call // each has a program
	text    string

	texts []string
	queue []source
	seen  map[source]bool
	files map[string]string
	size  int
}

// source is shell text, the folder that it runs in, and the folder of its script, if any.
type source struct{ text, dir, scriptDir string }

func sourcesOf(project fs.FS, commands []string) *commandSources {
	s := &commandSources{project: project, seen: map[source]bool{}, files: map[string]string{}}
	for _, command := range commands {
		s.add(source{text: command, dir: "."})
	}
	for ; len(s.queue) > 0; s.queue = s.queue[1:] {
		from := s.queue[0]
		for _, call := range shell.Calls(from.text) {
			if len(call.Words) == 0 || len(s.calls) >= mostSourceCalls {
				continue
			}
			if path.IsAbs(call.Dir) { // a script that goes to a computed folder mostly goes to the project's
				call.Dir = "."
			} else {
				call.Dir = path.Join(from.dir, call.Dir)
			}
			s.calls = append(s.calls, call)
			s.followScripts(call, from)
			s.followRecipes(call, from)
		}
	}
	s.text = strings.Join(s.texts, "\n")
	return s
}

// note keeps a text that is no shell command. It returns false if the text is known, or one too many.
func (s *commandSources) note(from source) bool {
	if from.text == "" || s.seen[from] || s.size > mostSourceBytes {
		return false
	}
	s.seen[from], s.texts, s.size = true, append(s.texts, from.text), s.size+len(from.text)
	return true
}

func (s *commandSources) add(from source) {
	if s.note(from) {
		s.queue = append(s.queue, from)
	}
}

// read returns "" for what is not a text file of a usual size.
func (s *commandSources) read(name string) string {
	if text, isKnown := s.files[name]; isKnown || len(s.files) >= mostSourceFiles {
		return text
	}
	if info, err := fs.Stat(s.project, name); err != nil || info.Size() > largestSource {
		return ""
	}
	text := textOf(s.project, name)
	if strings.Contains(text, "\x00") {
		text = ""
	}
	s.files[name] = text
	return text
}

// followScripts also finds a script such as "$(dirname "$0")/env.sh", by the known end of its path.
func (s *commandSources) followScripts(call shell.Call, from source) {
	words := slices.Clone(call.Words)
	for i, word := range words {
		if isUnknown(word) {
			words[i] = "." + word[strings.LastIndex(word, "\x00")+1:]
		}
	}
	for _, script := range shell.Scripts(quoteWords(words)) {
		for _, dir := range []string{call.Dir, from.scriptDir, "."} {
			if name := path.Join(dir, script); s.read(name) != "" {
				s.add(source{s.read(name), call.Dir, path.Dir(name)})
				break
			}
		}
	}
}

// taskFiles gives the files of other programs that run a project's commands. Any of their lines may be one.
var taskFiles = map[string][]string{"just": {"justfile", "Justfile", ".justfile"}, "task": {"Taskfile.yml", "Taskfile.yaml"}, "tox": {"tox.ini"}}

// followRecipes adds the commands that make, a package manager or the like may run for a call.
func (s *commandSources) followRecipes(call shell.Call, from source) {
	switch program := path.Base(call.Words[0]); {
	case program == "make" || program == "gmake":
		s.followMake(call, from)
	case runsPackageScripts(call):
		s.followPackageScripts(call)
	default:
		for _, name := range taskFiles[program] {
			for line := range strings.Lines(s.read(call.Path(name))) {
				s.add(source{text: strings.TrimLeft(line, "@- \t"), dir: call.Dir})
			}
		}
	}
}

func runsPackageScripts(call shell.Call) bool {
	return slices.ContainsFunc(append([]string{path.Base(call.Words[0])}, call.Wrappers...), func(program string) bool {
		return slices.Contains([]string{"npm", "pnpm", "yarn", "bun", "npm-run-all", "run-s", "run-p"}, program)
	}) || len(call.Words) > 1 && call.Words[0] == "node" && call.Words[1] == "--run"
}

func (s *commandSources) followPackageScripts(call shell.Call) {
	words, passed := call.Words, ""
	if dashes := slices.Index(words, "--"); dashes > 0 {
		words, passed = words[:dashes], " "+quoteWords(words[dashes+1:])
	}
	for _, dir := range append(optionValues(words, "--prefix", "--cwd", "--dir", "-C", "--workspace", "-w"), ".") {
		var manifest struct{ Scripts map[string]string }
		text := s.read(path.Join(call.Path(dir), "package.json"))
		_ = json.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &manifest) // the check will say what is wrong with it
		for _, name := range words {
			if name == "t" && manifest.Scripts[name] == "" {
				name = "test"
			}
			if script := manifest.Scripts[name]; script != "" {
				for _, text := range []string{manifest.Scripts["pre"+name], script + passed, manifest.Scripts["post"+name]} {
					s.add(source{text: text, dir: call.Path(dir)})
				}
			}
		}
	}
}

// optionValues returns the values that words give to an option with these names.
func optionValues(words []string, names ...string) (values []string) {
	for i, word := range words {
		if name, value, hasValue := strings.Cut(word, "="); hasValue && slices.Contains(names, name) {
			values = append(values, value)
		} else if slices.Contains(names, word) && i+1 < len(words) {
			values = append(values, words[i+1])
		}
	}
	return values
}

// isUnknown reports whether a call's word has a part that only a running shell could expand.
func isUnknown(word string) bool { return strings.Contains(word, "\x00") }

// quoteWords returns a command that has these words. An unknown part stays unknown.
func quoteWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(strings.ReplaceAll(word, "'", `'"'"'`), "/\x00", `'"$x"'`) + "'"
	}
	return strings.Join(quoted, " ")
}

func (s *commandSources) mentions(pattern *regexp.Regexp) bool { return pattern.MatchString(s.text) }

// needsUnset reports whether a variable is empty, and the commands may act otherwise once it is set. So does a Makefile
// with "PYTHONPATH ?= src", and "PYTHONPATH=src:$PYTHONPATH", whose empty entry stands for the current folder.
func (s *commandSources) needsUnset(variable string) bool {
	if os.Getenv(variable) != "" {
		return false
	}
	text := s.text
	for _, name := range makefileNames { // a program whose commands are not known may start make
		text += "\n" + s.read(name)
	}
	return strings.Contains(s.read(".env"), variable) ||
		strings.Contains(text, variable) && regexp.MustCompile(strings.ReplaceAll(`\$[({]?@|@\s*[?+]=|(?:def|origin) @`, "@", variable)).MatchString(text)
}
