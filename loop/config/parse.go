package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"kelix/planning"
)

const (
	isolatedBranch = "kelix/work"
	largestFile    = 256 << 10
	// Placing a problem reads the whole file again.
	mostProblems = 50
)

// Parse reads a config. Whatever is wrong in it is among its Problems, and
// keeps its default.
func Parse(file, source string) Config {
	c := defaults()
	c.File, c.Source = file, source
	if len(source) > largestFile {
		c.Problems = append(c.Problems, planning.Problem{File: file, Cause: fmt.Sprintf("the file is over %d KB", largestFile>>10), Hint: "move long commands into scripts"})
		return c
	}
	var tables map[string]toml.Primitive
	meta, err := toml.Decode(source, &tables)
	if err != nil {
		c.Problems = append(c.Problems, c.syntaxProblem(err))
		return c
	}
	c.meta, c.overrides, c.prices = meta, map[scope]override{}, map[string]*Price{}
	r := reader{Config: &c, known: c.settings()}
	r.readTable(nil, tables)
	c.Forge.IsOn = c.IsSet("forge") || slices.ContainsFunc(meta.Keys(), func(key toml.Key) bool { return key[0] == "forge" })
	c.completePrices()
	if len(r.ignoredKeys) > 0 {
		problem := c.Problem(r.ignoredKeys[0], "these keys of the Python tool Kelix have no meaning here: "+strings.Join(r.ignoredKeys, ", "), "they can be removed")
		problem.Warning = true
		c.Problems = append(c.Problems, problem)
	}
	slices.SortStableFunc(c.Problems, func(a, b planning.Problem) int { return a.Line - b.Line })
	if c.Git.isolation == "worktree" || c.Git.isolation == "branch" {
		c.Git.Branch = cmp.Or(c.Git.Branch, isolatedBranch)
	}
	return c
}

type reader struct {
	*Config
	known       []setting
	ignoredKeys []string
}

func (r *reader) readTable(name []string, table map[string]toml.Primitive) {
	if len(name) == 2 && name[0] == "profiles" {
		r.profiles = append(r.profiles, name[1])
	}
	for _, field := range slices.Sorted(maps.Keys(table)) {
		if len(r.Problems) >= mostProblems {
			return
		}
		path := append(slices.Clone(name), field)
		var inner map[string]toml.Primitive
		if kind := r.meta.Type(path...); (kind == "Hash" || kind == "") && r.meta.PrimitiveDecode(table[field], &inner) == nil {
			r.readTable(path, inner)
		} else {
			r.readValue(name, field, table[field])
		}
	}
}

func (r *reader) readValue(table []string, field string, raw toml.Primitive) {
	key := strings.Join(append(slices.Clone(table), field), ".")
	settings := r.known
	scope, isOverride := scopeOf(table)
	if isOverride {
		settings = inTable(strings.Join(table, "."), new(Agent).settings()...)
	} else if len(table) >= 2 && table[0] == "prices" {
		settings = r.priceSettings(table)
	}
	switch setting, known := findSetting(settings, key); {
	case known && !setting.read(r.meta, raw):
		r.Problems = append(r.Problems, r.Problem(key, displayKey(key)+" has a value that cannot be used", "it must be "+setting.want))
	case known && isOverride:
		if r.overrides[scope].values == nil {
			r.overrides[scope] = override{strings.Join(table, "."), map[string]toml.Primitive{}}
		}
		r.overrides[scope].values[field] = raw
	case known:
	case slices.Contains(pythonOnlyKeys, key):
		r.ignoredKeys = append(r.ignoredKeys, key)
	default:
		r.Problems = append(r.Problems, r.Problem(key, "unknown key "+planning.OneLine(displayKey(key), 100), keyHint(key, settings)))
	}
}

func keyHint(key string, settings []setting) string {
	table, field := splitKey(key)
	if _, isOverride := scopeOf(strings.Split(table, ".")); !isOverride && (strings.HasPrefix(table, "roles") || strings.HasPrefix(table, "profiles")) {
		return fmt.Sprintf("write [roles.ROLE] or [profiles.NAME.roles.ROLE], with a role among %s", roles)
	}
	if table == "prices" || key == "prices" {
		return "write [prices.MODEL], with input and output in dollars for a million tokens"
	}
	hint := "remove it; kelix config lists the keys"
	var keys []string
	for _, s := range slices.Backward(settings) {
		if _, known := splitKey(s.key); known == field {
			hint = "did you mean " + displayKey(s.key) + "?"
		}
		keys = append(keys, displayKey(s.key))
	}
	return planning.Suggest(displayKey(key), keys, hint)
}

// displayKey writes "agent.command" as the file has it: "[agent] command".
func displayKey(key string) string {
	if table, field := splitKey(key); table != "" {
		return fmt.Sprintf("[%s] %s", table, field)
	}
	return key
}
