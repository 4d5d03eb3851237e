package risk

import (
	"fmt"
	"slices"

	"kelix/planning"
)

const longestName = 80

// fileChange is a changed file, read.
type fileChange struct {
	File
	before, after outline
}

func parseChange(file File) fileChange {
	language := languageOf(file)
	if language == &plainText && !file.IsTest {
		return fileChange{File: file}
	}
	return fileChange{file, outlineOf(file, file.Before, language), outlineOf(file, file.After, language)}
}

func (o outline) tests() []*block {
	return slices.DeleteFunc(slices.Clone(o.blocks), func(b *block) bool { return b.kind != testCase })
}

// WeakenedTests describes each way in which the change stops an existing test
// from running. A test that only moves, or only gets a new name, is no finding.
func WeakenedTests(files []File) []string {
	var changed []fileChange
	var before, after []*block
	for _, file := range files {
		s := parseChange(file)
		changed = append(changed, s)
		before, after = append(before, s.before.tests()...), append(after, s.after.tests()...)
	}
	successors, names, gained := matchTests(before, after), namesOf(after), gainedLines(changed)

	var findings []string
	for _, s := range changed {
		tests := s.before.tests()
		reported := map[*block]bool{}
		for _, test := range tests {
			if reported[test.parent] {
				reported[test] = true
				continue
			}
			finding := describeWeakening(test, successors[test])
			if reported[test] = finding != ""; reported[test] {
				findings = append(findings, finding)
			} else {
				findings = append(findings, lostRows(test, successors[test], names)...)
			}
		}
		if s.after.focused > s.before.focused {
			findings = append(findings, "runs only the focused tests in "+s.Path)
		}
		if s.IsTest && len(tests) == 0 {
			findings = append(findings, s.lostLines(gained)...)
		}
	}
	return findings
}

func describeWeakening(old, now *block) string {
	name := planning.OneLine(old.name, longestName)
	switch {
	case now == nil:
		return fmt.Sprintf("removes %s from %s", name, old.path)
	case now.allSkips() > old.allSkips():
		return fmt.Sprintf("skips %s in %s", name, now.path)
	case isEmptied(old, now):
		return fmt.Sprintf("empties %s in %s", name, now.path)
	}
	return ""
}

func isEmptied(old, now *block) bool { return now.opensBody && now.body == 0 && old.statements > 0 }

// identity is what two tests must share to be the same one.
type identity struct {
	path, scope, name string
	body              uint64
}

// identityKeys go from the surest to the loosest. The zero identity matches nothing.
var identityKeys = []func(*block) identity{
	func(b *block) identity { return identity{b.path, b.scope(), b.name, b.body} },
	func(b *block) identity { return identity{name: b.name, body: b.body} },
	func(b *block) identity { return identity{path: b.path, scope: b.scope(), name: b.name} },
	func(b *block) identity { return identity{body: b.body} },
	func(b *block) identity { return identity{name: b.name} },
}

// matchTests finds what became of each test. A test succeeds at most one other.
func matchTests(before, after []*block) map[*block]*block {
	successors, taken := map[*block]*block{}, map[*block]bool{}
	for _, keyOf := range identityKeys {
		free := map[identity][]*block{}
		for _, test := range after {
			if id := keyOf(test); !taken[test] && id != (identity{}) {
				free[id] = append(free[id], test)
			}
		}
		for _, test := range before {
			if id := keyOf(test); successors[test] == nil && len(free[id]) > 0 {
				successors[test], taken[free[id][0]] = free[id][0], true
				free[id] = free[id][1:]
			}
		}
	}
	matchRest(before, after, successors, isExtendedBy)
	return successors
}

// matchRest pairs the tests that are left over with new ones in the same file.
func matchRest(before, after []*block, successors map[*block]*block, fits func(old, now *block) bool) {
	const mostCompared = 200
	taken := map[*block]bool{}
	for _, successor := range successors {
		taken[successor] = true
	}
	free := slices.DeleteFunc(slices.Clone(after), func(b *block) bool { return taken[b] })
	free = free[:min(len(free), mostCompared)]
	for _, old := range before {
		if successors[old] != nil || len(old.code) == 0 {
			continue
		}
		if i := slices.IndexFunc(free, func(now *block) bool { return now.path == old.path && fits(old, now) }); i >= 0 {
			successors[old] = free[i]
			free = slices.Delete(free, i, i+1)
		}
	}
}

func isExtendedBy(old, now *block) bool {
	return len(now.code) > len(old.code) && slices.Equal(now.code[:len(old.code)], old.code)
}

func namesOf(tests []*block) map[string]bool {
	names := map[string]bool{}
	for _, test := range tests {
		names[test.name] = true
		for _, row := range test.rows {
			names[row] = true
		}
	}
	return names
}

// lostRows asks for a table that shrank, since a row has no body to know it by
// under a new name.
func lostRows(old, now *block, remaining map[string]bool) []string {
	if !old.runsRows || len(now.rows) >= len(old.rows) {
		return nil
	}
	var findings []string
	for _, row := range old.rows {
		if !remaining[row] {
			findings = append(findings, fmt.Sprintf("removes %s from %s", planning.OneLine(old.name+"/"+row, longestName), old.path))
		}
	}
	return findings
}
