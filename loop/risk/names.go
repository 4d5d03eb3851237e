package risk

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

const shortestName = 3

// commonNames are keywords, and words that a search finds all over any project.
const commonNames = `
	and def end for int let new nil not out pub try use var
	add all any app arg buf cmd ctx dir env err fmt get has key len log map max min msg now put ref req res run set str tmp url val
	async await break case catch class const constructor continue default defer delete else elif enum except export
	false final finally foreach from func function impl import interface lambda match module namespace none null
	operator package private public raise return self sizeof static struct super switch this throw true type typeof
	unless until using void when where while with yield
	args bool build bytes call clone close config context count create data debug dispose drop equal equals error
	errors file files find format hash hashcode help index info init initialize input item items iter keys kind
	length less line lines list load lock logger main message name names next node open option options output parse
	path print read render reset result root size start state status stop string swap teardown test tests setup
	text time tostring to_s unlock unwrap update usage value values version write`

// breakRisk orders names by how likely their users are to be broken.
type breakRisk int

const (
	broken breakRisk = iota // removed, or with a new signature
	altered
	added
	testSupport
	unchanged
)

// definitions is all that the change holds under one name.
type definitions struct {
	name       string
	signatures map[uint64]int // how many fewer there are of each
	text       uint64         // zero if the two sides cancel out
	existed    bool
	inProduct  bool
}

// ChangedNames returns up to most names whose definition the change adds,
// removes or alters. Those that are removed or have a new signature come first.
func ChangedNames(files []File, most int) []string {
	var all []*definitions
	byName := map[string]*definitions{}
	note := func(file File, side outline, sign int) {
		for _, b := range side.blocks {
			if !b.isDefinition() {
				continue
			}
			d := byName[b.name]
			if d == nil {
				d = &definitions{name: b.name, signatures: map[uint64]int{}}
				byName[b.name], all = d, append(all, d)
			}
			d.signatures[b.signature] += sign
			d.text += uint64(sign) * b.text * (digest(file.Path) | 1)
			d.existed = d.existed || sign > 0
			d.inProduct = d.inProduct || !file.IsTest
		}
	}
	for _, file := range files {
		s := parseChange(file)
		note(file, s.before, 1)
		note(file, s.after, -1)
	}
	common := strings.Fields(commonNames)
	all = slices.DeleteFunc(all, func(d *definitions) bool { return d.breakRisk() == unchanged || !isSearchable(d.name, common) })
	slices.SortStableFunc(all, func(a, b *definitions) int { return cmp.Compare(a.breakRisk(), b.breakRisk()) })
	var names []string
	for _, d := range all[:min(len(all), max(most, 0))] {
		names = append(names, d.name)
	}
	return names
}

func (b *block) isDefinition() bool {
	return b.kind == container || b.kind == function || b.kind == value
}

func (d *definitions) breakRisk() breakRisk {
	switch {
	case d.text == 0:
		return unchanged
	case !d.inProduct:
		return testSupport
	case !d.existed:
		return added
	}
	for _, fewer := range d.signatures {
		if fewer > 0 {
			return broken
		}
	}
	return altered
}

var unsearchable = anyOf(`^(?:Test|Benchmark|Fuzz|test)(?:[A-Z_]|$)`, `(?:Tests?|Spec)$`, `^__\w+__$`, `^[-\d]`, `\s`)

func isSearchable(name string, common []string) bool {
	return utf8.RuneCountInString(name) >= shortestName && !slices.Contains(common, strings.ToLower(name)) && !unsearchable.matches(name)
}
