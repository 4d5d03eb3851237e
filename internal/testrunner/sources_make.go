package testrunner

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"kelix/loop/shell"
	"kelix/markdown/lazy"
)

var (
	makefileNames = []string{"GNUmakefile", "Makefile", "makefile"}
	// usualMakeVariables name the programs that run tests, where their values are not known.
	usualMakeVariables = map[string]string{
		"GO": "go", "PYTHON": "python3", "PYTEST": "pytest", "CARGO": "cargo", "MVN": "mvn", "NPM": "npm", "NODE": "node", "MAKE": "make", "CURDIR": ".",
	}

	makeAssignment  = lazy.Regexp(`^\s*(?:(?:export|override)\s+)*([\w.-]+)\s*([:?+!]*)=\s*((?:\\#|[^#])*)`)
	makeInclude     = lazy.Regexp(`^\s*[-s]?include\s+([^#]*)`)
	makeRuleStart   = lazy.Regexp(`^([^#:=]+)::?([^#;]*)(?:;(.*))?`)
	makeReference   = lazy.Regexp(`\$\$|\$[({][\w.-]+[)}]`)
	shellAssignment = lazy.Regexp(`\b(\w+)=["']?([^\s"']+)`)
)

// makefile is as much of a makefile and its includes as tells which commands a call of make may run.
type makefile struct {
	dir       string
	variables map[string]string
	rules     []makeRule
	included  []string
}

// makeRule has no targets if its recipe may be part of any other, as in a define.
type makeRule struct {
	targets, needs string
	recipe         []string
}

func (s *commandSources) followMake(call shell.Call, from source) {
	m := &makefile{dir: call.Path(path.Join(optionValues(call.Words, "-C", "--directory")...)), variables: map[string]string{}}
	for _, match := range shellAssignment().FindAllStringSubmatch(from.text, mostSourceFiles) {
		m.variables[match[1]] = match[2]
	}
	var goals []string
	for i, word := range call.Words[1:] {
		if name, value, isAssignment := strings.Cut(word, "="); isAssignment {
			m.variables[name] = strings.ReplaceAll(value, "/\x00", "$$x")
		} else if !strings.HasPrefix(word, "-") && !slices.Contains([]string{"-C", "--directory", "-f", "--file"}, call.Words[i]) {
			goals = append(goals, word)
		}
	}
	names := optionValues(call.Words, "-f", "--file")
	if len(names) == 0 {
		names = makefileNames
	}
	for _, name := range names {
		m.include(s, path.Join(m.dir, name))
	}
	for _, recipe := range m.recipesFor(goals) {
		s.note(source{text: recipe})
		s.add(source{text: strings.ReplaceAll(strings.TrimLeft(m.expand(recipe), "@-+ \t"), "$$", "$"), dir: m.dir})
	}
}

// include reads one file, and notes its lines outside the recipes. It takes both sides of each condition.
func (m *makefile) include(s *commandSources, name string) {
	if slices.Contains(m.included, name) || s.size > mostSourceBytes {
		return
	}
	text := strings.ReplaceAll(s.read(name), "\\\n", " ")
	// Each call of make reads it again.
	m.included, m.rules, s.size = append(m.included, name), append(m.rules, makeRule{}), s.size+len(text)/4
	for line := range strings.SplitSeq(text, "\n") {
		last := &m.rules[len(m.rules)-1]
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		if strings.HasPrefix(line, "\t") {
			last.recipe = append(last.recipe, line)
			continue
		}
		s.note(source{text: line})
		if match := makeAssignment().FindStringSubmatch(line); match != nil {
			m.assign(match[1], match[2], strings.ReplaceAll(strings.TrimSpace(match[3]), `\#`, "#"))
		} else if match := makeInclude().FindStringSubmatch(line); match != nil {
			m.includeAll(s, match[1])
		} else if match := makeRuleStart().FindStringSubmatch(line); match != nil {
			m.rules = append(m.rules, makeRule{match[1], match[2], []string{match[3]}})
		} else if strings.HasPrefix(line, "define ") {
			m.rules = append(m.rules, makeRule{})
		} else if last.targets == "" {
			last.recipe = append(last.recipe, line)
		}
	}
}

func (m *makefile) includeAll(s *commandSources, list string) {
	for _, word := range strings.Fields(m.expand(list)) {
		// The end of "$(wildcard mk/*.mk)" and of "$(ROOT)/a.mk" is a pattern too.
		word = strings.TrimRight(word, ")")
		names, _ := fs.Glob(s.project, path.Join(m.dir, word[strings.LastIndexAny(word, ")}")+1:])) // one that is not valid fits no file
		for _, name := range names {
			m.include(s, name)
		}
	}
}

// assign keeps a variable's first value, since the command's own come first.
func (m *makefile) assign(name, operator, value string) {
	if operator == "+" {
		m.variables[name] += " " + value
	} else if m.variables[name] == "" && operator != "!" {
		m.variables[name] = value
	}
}

// expand leaves an empty variable as it is, which a shell takes for a word that is not known.
func (m *makefile) expand(text string) string {
	const deepest, longest = 5, 16 << 10
	room := longest
	for range deepest {
		text = makeReference().ReplaceAllStringFunc(text, func(reference string) string {
			name := strings.Trim(reference, "$(){}")
			value := m.variables[name]
			if value == "" || strings.Contains(value, "$(shell") {
				value = cmp.Or(usualMakeVariables[name], reference)
			}
			if room -= len(value); room < 0 {
				return reference
			}
			return value
		})
	}
	return text
}

// recipesFor returns the recipes of the goals and of what they need, or all if it cannot tell which those are.
func (m *makefile) recipesFor(goals []string) (recipes []string) {
	byTarget, isReached := map[string][]int{}, map[int]bool{}
	if len(goals) == 0 {
		goals = strings.Fields(m.expand(m.variables[".DEFAULT_GOAL"]))
	}
	for i, rule := range m.rules {
		targets := m.expand(rule.targets)
		for _, target := range strings.Fields(targets) {
			if byTarget[target] = append(byTarget[target], i); len(goals) == 0 && target[0] != '.' && !strings.ContainsAny(targets, "%$") && !strings.Contains(rule.needs, "=") {
				goals = []string{target}
			}
		}
		if targets == "" || strings.ContainsAny(targets, "%$") {
			byTarget[""] = append(byTarget[""], i)
		}
	}
	takesAll := len(goals) == 0 || slices.ContainsFunc(goals, func(goal string) bool { return byTarget[goal] == nil })
	for goals = append(goals, ""); len(goals) > 0; goals = goals[1:] {
		for _, i := range byTarget[goals[0]] {
			if !isReached[i] {
				needs := m.expand(m.rules[i].needs)
				isReached[i], goals, takesAll = true, append(goals, strings.Fields(needs)...), takesAll || strings.Contains(needs, "$")
			}
		}
	}
	for i, rule := range m.rules {
		if takesAll || isReached[i] {
			recipes = append(recipes, rule.recipe...)
		}
	}
	return recipes
}
