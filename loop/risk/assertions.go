package risk

import "fmt"

var assertion = anyOf(`(?i)\b(?:assert|expect|should|must|check|verify|fail)`, `^(?:!\s*)?(?:test|\[\[?|grep|diff|cmp|stdout|stderr|exists|ok|is)\s`, `\|\s*(?:grep|diff|cmp)\s`, `\bexit 1\b`)

// lineCountChanges counts how much more often each line is there after the change.
func (c fileChange) lineCountChanges() map[uint64]int {
	counts := map[uint64]int{}
	for _, l := range c.after.lines {
		counts[l.digest]++
	}
	for _, l := range c.before.lines {
		counts[l.digest]--
	}
	return counts
}

// gainedLines counts the lines that are new to some test file.
func gainedLines(changed []fileChange) map[uint64]int {
	gained := map[uint64]int{}
	for _, s := range changed {
		if s.IsTest {
			for digest, count := range s.lineCountChanges() {
				gained[digest] += max(count, 0)
			}
		}
	}
	return gained
}

// lostLines judges a test file without named cases. Lines that moved to
// another test file are not lost, and are taken out of gained.
func (c fileChange) lostLines(gained map[uint64]int) []string {
	var lines, assertions int
	count := func(l line, by int) {
		if l.code != "" {
			lines += by
			if assertion.matches(l.code) {
				assertions += by
			}
		}
	}
	surplus := c.lineCountChanges()
	for _, l := range c.before.lines {
		if surplus[l.digest] < 0 {
			surplus[l.digest]++
			if gained[l.digest] > 0 {
				gained[l.digest]--
			} else {
				count(l, 1)
			}
		}
	}
	for _, l := range c.after.lines {
		if surplus[l.digest] > 0 {
			surplus[l.digest]--
			count(l, -1)
		}
	}
	switch {
	case len(c.before.lines) > 0 && c.after.blocks[0].skips > c.before.blocks[0].skips:
		return []string{"skips tests in " + c.Path}
	case assertions > 0:
		return []string{describeRemoval(assertions, "assertion", c.Path)}
	case lines > 0:
		return []string{describeRemoval(lines, "line", c.Path)}
	}
	return nil
}

func describeRemoval(count int, noun, path string) string {
	if count > 1 {
		noun += "s"
	}
	return fmt.Sprintf("removes %d %s from %s", count, noun, path)
}
