package risk

import "slices"

// TestEdits is what a change does to the text of tests, which it knows by their names in the source.
type TestEdits struct {
	// Written has the tests that are new, or have another text.
	Written map[string]bool
	// Renamed has the new names of the tests that kept their body.
	Renamed map[string]string
	// Extended has the files that have only gained tests.
	Extended map[string]bool
	// ChangesHelpers is set if a definition that tests in other files may use has changed.
	ChangesHelpers bool
}

// EditsOfTests compares the tests in some files.
func EditsOfTests(files []File) TestEdits {
	edits := TestEdits{Written: map[string]bool{}, Renamed: map[string]string{}, Extended: map[string]bool{}}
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
	kept := map[*block]bool{}
	for old, now := range matchTests(before, after) {
		if kept[now] = old.text == now.text && old.body == now.body; old.body == now.body && old.name != now.name {
			edits.Renamed[old.name], kept[now] = now.name, true
		}
	}
	for _, test := range after {
		edits.Written[test.name] = edits.Written[test.name] || !kept[test]
	}
	return edits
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
