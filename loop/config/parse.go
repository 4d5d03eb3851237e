package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"kelix/planning"
)

const isolatedBranch = "kelix/work"

// Parse reads a config. Whatever is wrong in it is among its Problems, and
// keeps its default.
func Parse(file, source string) Config {
	c := defaults()
	c.File, c.Source = file, source
	var tables map[string]toml.Primitive
	meta, err := toml.Decode(source, &tables)
	if err != nil {
		c.Problems = append(c.Problems, c.syntaxProblem(err))
		return c
	}
	r := reader{Config: &c, meta: meta, known: c.settings()}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		r.readTable(name, tables[name])
	}
	if len(r.meaningless) > 0 {
		problem := c.Problem(r.meaningless[0], "these keys of the Python tool Kelix have no meaning here: "+strings.Join(r.meaningless, ", "), "they can be removed")
		problem.Warning = true
		c.Problems = append(c.Problems, problem)
	}
	slices.SortStableFunc(c.Problems, func(a, b planning.Problem) int { return a.Line - b.Line })
	if c.Git.isolation == "worktree" || c.Git.isolation == "branch" {
		c.Git.Branch = cmp.Or(c.Git.Branch, isolatedBranch)
	}
	return c
}

func (c Config) syntaxProblem(err error) planning.Problem {
	problem := planning.Problem{File: c.File, Cause: err.Error(), Hint: `write TOML: text in straight quotes, lists in brackets, as in commands = ["make test"]`}
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		problem.Line, problem.Cause = syntax.Position.Line, syntax.Message
	}
	if strings.Contains(c.Source, "\x00") {
		problem.Cause, problem.Hint = "the file is not UTF-8 text (it holds NUL bytes, as UTF-16 does)", "save it as UTF-8"
	}
	return problem
}

type reader struct {
	*Config
	meta        toml.MetaData
	known       map[string]setting
	meaningless []string
}

func (r *reader) readTable(name string, raw toml.Primitive) {
	var table map[string]toml.Primitive
	if kind := r.meta.Type(name); kind != "Hash" && kind != "" || r.meta.PrimitiveDecode(raw, &table) != nil {
		r.rejectKey(name)
		return
	}
	for _, field := range slices.Sorted(maps.Keys(table)) {
		key := name + "." + field
		switch setting, known := r.known[key]; {
		case known && setting.read(r.meta, table[field]):
		case known:
			r.Problems = append(r.Problems, r.Problem(key, display(key)+" has a value that cannot be used", "it must be "+setting.want))
		case slices.Contains(ignored, key):
			r.meaningless = append(r.meaningless, key)
		default:
			r.rejectKey(key)
		}
	}
}

func (r *reader) rejectKey(key string) {
	keys := slices.Sorted(maps.Keys(r.known))
	hint := "remove it; the tables are [agent], [loop], [verify] and [git]"
	field := key[strings.LastIndex(key, ".")+1:]
	for i, known := range slices.Backward(keys) {
		if strings.HasSuffix(known, "."+field) {
			hint = "did you mean " + display(known) + "?"
		}
		keys[i] = display(known)
	}
	r.Problems = append(r.Problems, r.Problem(key, "unknown key "+planning.OneLine(display(key), 100), planning.Suggest(display(key), keys, hint)))
}

// display writes "agent.command" as the file has it: "[agent] command".
func display(key string) string {
	if table, field, ok := strings.Cut(key, "."); ok {
		return fmt.Sprintf("[%s] %s", table, field)
	}
	return key
}
