package config

import (
	"cmp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"kelix/markdown/lazy"
	"kelix/planning"
)

var plainKey = lazy.Regexp(`^[\w-]+(\.[\w-]+)*$`)

// Set returns the config's text with one key set and every comment kept. The
// value is TOML, or else plain text, or else the one item of a list.
func (c Config) Set(key, value string) (string, *planning.Problem) {
	if !plainKey().MatchString(key) {
		return "", &planning.Problem{File: c.File, Cause: "that is not a key", Hint: "write it as in agent.model"}
	}
	if _, err := toml.Decode(c.Source, &struct{}{}); err != nil || len(c.Source) > largestFile {
		return "", &c.Problems[0]
	}
	forms := []string{literal(value), literal([]string{value})}
	if isValue(value) && !strings.ContainsAny(value, "\r\n") {
		if forms = slices.Insert(forms, 0, value); strings.HasPrefix(value, "[") {
			forms = forms[:1] // a list that is refused is not the one item of another
		}
	} else if strings.HasPrefix(value, "[") && (!strings.HasPrefix(value, "[ ") || strings.Contains(value, ",")) {
		forms = forms[:1] // nor is a mistyped one
	}
	var first *planning.Problem
	for _, form := range forms {
		source := withValue(c.Source, key, form)
		if source == "" {
			return "", new(c.Problem(key, "that table is written in braces", "edit the file by hand"))
		}
		problem := c.newError(Parse(c.File, source).WithProfile(""), key)
		if problem == nil {
			return source, nil
		}
		first = cmp.Or(first, problem)
	}
	first.Line = 0 // the text that it is in was never written
	return "", first
}

// newError returns an error that the edit brought, or left on the key's line.
func (c Config) newError(edited Config, key string) *planning.Problem {
	for _, problem := range planning.Errors(edited.Problems) {
		isOld := slices.ContainsFunc(c.Problems, func(old planning.Problem) bool { return old.Cause == problem.Cause })
		if !isOld || problem.Line == lineOf(edited.Source, key) {
			return &problem
		}
	}
	return nil
}

func isValue(text string) bool {
	_, err := toml.Decode("v = "+text, &struct{}{})
	return err == nil
}

func withValue(source, key, value string) string {
	newline := "\n"
	if strings.Contains(source, "\r\n") {
		newline = "\r\n"
	}
	table, field := splitKey(key)
	at, inTable := len(source)-len(strings.TrimPrefix(source, "\ufeff")), table == ""
	for _, s := range statements(source) {
		switch {
		case s.key == key && !s.isHeader:
			var comments strings.Builder
			for _, comment := range s.innerComments {
				comments.WriteString(comment + newline)
			}
			return source[:s.start] + comments.String() + source[s.start:s.valueStart] + value + source[s.valueEnd:]
		case !s.isHeader && strings.HasPrefix(key, s.key+"."):
			return "" // an inline table
		case s.table == table:
			at, inTable = s.end, true
		case s.table == "" && strings.HasPrefix(s.key, table+"."): // the table is written as dotted keys
			at, inTable, field = s.end, true, key
		}
	}
	line := field + " = " + value + newline
	if !inTable {
		at, line = len(source), newline+"["+table+"]"+newline+line
	}
	if before := strings.TrimPrefix(source[:at], "\ufeff"); before != "" && !strings.HasSuffix(before, "\n") {
		line = newline + line
	}
	return source[:at] + line + source[at:]
}
