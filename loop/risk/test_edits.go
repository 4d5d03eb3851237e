package risk

import (
	"maps"
	"slices"
	"strings"
	"unicode"
)

// TestEdits is what a change does to the text of tests, which it knows by their names in the source.
type TestEdits struct {
	// Written has the tests that are new, or have another text.
	Written map[string]bool
	// Renamed has the new names of the tests that kept their body, added to it, or changed only one name in it.
	Renamed map[string]string
	// Emptied has the tests that have lost all of their statements.
	Emptied map[string]bool
	// Moved has, for each file that has lost all of its tests to others, one of those.
	Moved map[string]string
	// Extended has the files that have only gained tests.
	Extended map[string]bool
	// ChangesHelpers is set if a definition that tests in other files may use has changed.
	ChangesHelpers bool
}

// EditsOfTests compares the tests in some files.
func EditsOfTests(files []File) TestEdits {
	edits := TestEdits{Written: map[string]bool{}, Renamed: map[string]string{}, Extended: map[string]bool{}, Emptied: map[string]bool{}, Moved: map[string]string{}}
	var before, after []*block
	for _, file := range files {
		c := parseChange(file)
		before, after = append(before, c.before.tests()...), append(after, c.after.tests()...)
		lost, gained := blocksNotIn(c.before, c.after), blocksNotIn(c.after, c.before)
		names := namesOf(c.before.tests())
		edits.Extended[file.Path] = len(lost) == 0 && len(gained) > 0 && !slices.ContainsFunc(gained, func(b *block) bool {
			return b.kind != testCase || names[b.name] // a second test of a name may hide the first
		})
		edits.ChangesHelpers = edits.ChangesHelpers || slices.ContainsFunc(lost, (*block).isDefinition)
	}
	successors := matchTests(before, after)
	matchRest(before, after, successors, differsInOneName)
	kept, stays := map[*block]bool{}, map[string]bool{}
	for _, old := range before {
		now := successors[old]
		if stays[old.path] = stays[old.path] || now == nil || now.path == old.path; now == nil {
			continue
		}
		kept[now], edits.Moved[old.path] = old.body == now.body && (old.text == now.text || old.name != now.name), now.path
		if old.name != now.name {
			edits.Renamed[old.name] = now.name
		}
		if isEmptied(old, now) {
			edits.Emptied[old.name] = true
		}
	}
	maps.DeleteFunc(edits.Moved, func(path, _ string) bool { return stays[path] })
	for _, test := range after {
		edits.Written[test.name] = edits.Written[test.name] || !kept[test]
	}
	return edits
}

// differsInOneName finds a test that has followed the renaming of what it tests.
func differsInOneName(old, now *block) bool {
	words := func(b *block) []string {
		return strings.FieldsFunc(strings.Join(b.code, " "), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	was, is := words(old), words(now)
	if len(was) != len(is) {
		return false
	}
	var swap [2]string
	for i := range was {
		if pair := [2]string{was[i], is[i]}; was[i] != is[i] && pair != swap {
			if swap[0] != "" || unicode.IsDigit(rune(was[i][0])) {
				return false
			}
			swap = pair
		}
	}
	return true
}

// blocksNotIn returns those of one side whose own lines the other side lacks.
func blocksNotIn(side, other outline) (blocks []*block) {
	has := map[identity]int{}
	of := func(b *block) identity { return identity{scope: b.scope(), name: b.name, body: b.text} }
	for _, b := range other.blocks {
		has[of(b)]++
	}
	for _, b := range side.blocks {
		if has[of(b)]--; has[of(b)] < 0 {
			blocks = append(blocks, b)
		}
	}
	return blocks
}
