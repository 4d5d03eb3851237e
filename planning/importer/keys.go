package importer

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"kelix/markdown/lazy"
	"kelix/planning"
)

var leadingZeros = lazy.Regexp(`(^|\D)0+(\d)`)

// looseKey is what two spellings of one key have in common.
func looseKey(key string) string {
	return leadingZeros().ReplaceAllString(strings.ToLower(key), "$1$2")
}

func isOneOf(word string, choices ...string) bool {
	return slices.ContainsFunc(choices, func(choice string) bool { return strings.EqualFold(word, choice) })
}

// isFinished reads a status in any tool's words.
func isFinished(status string) bool {
	return isOneOf(strings.TrimSpace(status), "true", "yes", "done", "complete", "completed", "finished", "pass", "passed", "passes", "passing", "accepted", "closed", "merged", "shipped", "verified", "implemented")
}

const rangeMark = `\s*(?:-|–|—|~|\.{2,3}|…|through|thru|to)\s*`

var (
	requirementRange = lazy.Regexp(`\b([A-Z][A-Z0-9]*(?:-[A-Z][A-Z0-9]*)*-)(\d+)((?:\.\d+)*[a-z]?)\b(?:` + rangeMark + `([A-Z][A-Z0-9-]*-)?(\d+)\b)?((?:/\d+\b)*)`)
	itemRange        = lazy.Regexp(`\b([A-Z]+-?)(\d+)((?:\.\d+)*[a-z]?)\b(?:` + rangeMark + `([A-Z]+-?)?(\d+)\b)?((?:/\d+\b)*)`)
	taskRange        = lazy.Regexp(`\b(T-?)(\d+)((?:\.\d+)*[a-z]?)\b(?:` + rangeMark + `(T-?)?(\d+)\b)?((?:/\d+\b)*)`)
)

// references returns the keys in a text, with ranges such as "UI-01 through
// UI-08" and "UI-01/02" spelled out.
func references(ranges *regexp.Regexp, text string) []string {
	var keys []string
	for _, m := range ranges.FindAllStringSubmatch(strings.NewReplacer("*", "", "`", "", "_", " ").Replace(text), -1) {
		prefix, first, suffix, lastPrefix, last := m[1], m[2], m[3], m[4], m[5]
		keys = append(keys, prefix+first+suffix)
		if lastPrefix != "" && lastPrefix != prefix {
			keys = append(keys, lastPrefix+last)
		} else if lastPrefix != "" || len(last) == len(first) {
			for _, n := range upTo(first, last) {
				keys = append(keys, fmt.Sprintf("%s%0*d", prefix, len(first), n))
			}
		}
		for _, number := range strings.Split(m[6], "/")[1:] {
			keys = append(keys, prefix+number)
		}
	}
	return keys
}

// upTo returns the numbers after the first, up to the last, of a plausible range.
func upTo(first, last string) []int {
	const longest = 200
	from, errFrom := strconv.Atoi(first)
	to, errTo := strconv.Atoi(last)
	if errFrom != nil || errTo != nil || to-from > longest {
		return nil
	}
	var numbers []int
	for n := from; n < to; n++ {
		numbers = append(numbers, n+1)
	}
	return numbers
}

// paragraphs joins the parts that are not empty.
func paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return strings.TrimSpace(part) == "" }), "\n\n")
}

// excerpt quotes enough of a text to find it by.
func excerpt(text string) string { return `"` + planning.OneLine(text, 50) + `"` }

func joinList(things []string) string {
	const most = 40
	if len(things) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(things[:most], ", "), len(things)-most)
	}
	return strings.Join(things, ", ")
}

// submatch returns a group of the pattern's first match, or "".
func submatch(pattern *regexp.Regexp, text string, group int) string {
	if m := pattern.FindStringSubmatch(text); m != nil {
		return m[group]
	}
	return ""
}

// trimSeparator removes what stands between a label and its text.
func trimSeparator(text string) string {
	return strings.TrimSpace(strings.TrimLeft(text, " \t:：—–-"))
}

var dependsOn = lazy.Regexp(`(?i)(?:\b(?:depends(?: on)?|depende de|depend[eê]nc(?:y|ies|ias?)|deps|blocked by|prerequisites?|requires|after)\b|依存(?:関係)?|依赖|前置条件)[*_:：\s]*((?:(?:[A-Z]+-?\d[\w.]*|,|、|&|\+|/|–|-|\band\b|\bthrough\b)[ \t]*)+)`)

// statedDeps reads a phrase such as "(depends on T012, T014-T016)".
func statedDeps(ranges *regexp.Regexp, text string) []string {
	var keys []string
	for _, m := range dependsOn().FindAllStringSubmatch(text, -1) {
		keys = append(keys, references(ranges, m[1])...)
	}
	return keys
}
