package planning

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"kelix/markdown/lazy"
)

// fieldParsers holds the reader of each field that a task's line may have.
var fieldParsers = map[string]func(t *Task, value string){
	"priority": func(t *Task, value string) { t.Priority = t.parseNumber("priority", value, t.Priority) },
	"deps":     func(t *Task, value string) { t.Deps = splitIDs(value) },
	"req":      func(t *Task, value string) { t.Reqs = splitIDs(value) },
	"phase":    func(t *Task, value string) { t.Phase = strings.Trim(value, "`*") },
	"allow":    func(t *Task, value string) { t.Allow = splitList(value) },
	"files":    func(t *Task, value string) { t.Files = splitList(value) },
	"by":       func(t *Task, value string) { t.ByRunner = t.parseChoice("by", value, "owner", "kelix") == "kelix" },
	"status":   func(t *Task, value string) { t.Status = Status(t.parseChoice("status", value, statuses...)) },
	"attempts": func(t *Task, value string) {
		if t.Attempts = t.parseNumber("attempts", value, t.Attempts); t.Attempts < 1 {
			t.addError("attempts must be at least 1", "to keep the task from running, write status: blocked")
		}
	},
	"model": func(t *Task, value string) {
		if t.Model = strings.Trim(value, "`"); !modelName().MatchString(t.Model) {
			t.addError(quote(t.Model)+" is not the name of a model", `name one model or profile, as in "model: opus"`)
			t.Model = ""
		}
	},
	"review": func(t *Task, value string) {
		t.Review = LevelOf(t.parseChoice("review", value, slices.Concat(Levels, LevelNames)...))
	},
	"proof": func(t *Task, value string) { t.NoProof = t.parseChoice("proof", value, noProof) == noProof },
	"tdd": func(t *Task, value string) {
		t.TDD = new(slices.Contains([]string{"true", "yes"}, t.parseChoice("tdd", value, "false", "true", "no", "yes")))
	},
}

var (
	// A model's name goes into the agent's command line, where it must be neither a flag nor shell code.
	modelName  = lazy.Regexp(`^[\pL\d][\pL\d_.:/@+\[\]-]*$`)
	fieldNames = slices.Sorted(maps.Keys(fieldParsers))
	statuses   = []string{string(StatusReady), string(StatusDone), string(StatusBlocked), string(StatusProposed)}
)

// Terms returns the fields of a task's line that change how it is run or judged.
func (t *Task) Terms() (terms []string) {
	segments, first := t.segments()
	for _, part := range segments[first:] {
		if key, _ := part.field(); key != "" && !slices.Contains([]string{"status", "by", "phase", "req", "priority"}, key) {
			terms = append(terms, part.text)
		}
	}
	return terms
}

// parseChoice returns the choice that the value spells, or the first if none.
func (t *Task) parseChoice(field, value string, choices ...string) string {
	for _, choice := range choices {
		if strings.EqualFold(value, choice) {
			return choice
		}
	}
	t.addError(fmt.Sprintf("unknown %s %s", field, quote(value)), Suggest(value, choices, "use one of "+strings.Join(choices, ", ")))
	return choices[0]
}

func (t *Task) parseNumber(field, value string, fallback int) int {
	n, err := strconv.Atoi(norm.NFKC.String(value))
	if err != nil {
		t.addError(fmt.Sprintf("%s %s is not a whole number", field, quote(value)), fmt.Sprintf("write it as in %q", fmt.Sprint(field, ": ", fallback)))
		return fallback
	}
	return n
}

// splitList splits at commas, but not inside a glob's braces.
func splitList(value string) []string {
	depth := 0
	parts := strings.FieldsFunc(value, func(r rune) bool {
		switch r {
		case '{':
			depth++
		case '}':
			depth--
		}
		return depth <= 0 && strings.ContainsRune(",，、،", r)
	})
	var list []string
	for _, part := range parts {
		if part = strings.Trim(strings.TrimSpace(part), "`"); part != "" {
			list = append(list, part)
		}
	}
	return list
}

func splitIDs(value string) []string {
	if value == "-" || strings.EqualFold(value, "none") {
		return nil
	}
	var ids []string
	for _, part := range splitList(value) {
		for id := range strings.FieldsSeq(part) {
			ids = append(ids, strings.Trim(id, "`*"))
		}
	}
	return ids
}
