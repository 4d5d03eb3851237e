package source

import (
	"slices"
	"strconv"
	"strings"
)

// documentedLine is a line of Rust, or a run of doc comments and the line that they are about.
type documentedLine struct {
	item string // names the line after the docs, and is the same in another version of the file
	docs string
	rest string // attributes, and the line itself
}

func documentedLines(text string) (lines []documentedLine) {
	var current documentedLine
	seen := map[string]int{}
	end := func(item string) {
		seen[item]++
		current.item = item + "#" + strconv.Itoa(seen[item])
		lines, current = append(lines, current), documentedLine{}
	}
	end("") // the place of the file's own docs
	for line := range strings.Lines(text) {
		switch code := strings.TrimSpace(line); {
		case strings.HasPrefix(code, "//!") && len(lines) == 1 && current == documentedLine{}:
			lines[0].docs += line
		case strings.HasPrefix(code, "///") && current.rest == "":
			current.docs += line
		case strings.HasPrefix(code, "#["):
			current.rest += line
		default:
			current.rest += line
			head, _, _ := strings.Cut(code, "(")
			end(head)
		}
	}
	end("the end")
	return lines
}

// examples returns the code blocks of a doc comment.
func examples(docs string) (blocks []string) {
	for i, part := range strings.Split(docs, "```") {
		if i%2 == 1 {
			blocks = append(blocks, withoutSpaces(part))
		}
	}
	return blocks
}

// withRustDocTests gives each item the docs that it has in the other version, where their examples differ.
func withRustDocTests(code, other string) string {
	if !strings.Contains(code+other, "```") {
		return code
	}
	docs := map[string]string{}
	for _, line := range documentedLines(other) {
		docs[line.item] = line.docs
	}
	var text strings.Builder
	for _, line := range documentedLines(code) {
		if theirs, isThere := docs[line.item]; isThere && !slices.Equal(examples(theirs), examples(line.docs)) {
			line.docs = theirs
		}
		text.WriteString(line.docs + line.rest)
	}
	return text.String()
}

// SameTests reports whether two versions of a file, which differ in no code but their tests, have the same tests.
func SameTests(file File) bool {
	return file.Before == file.After || SameCode(file) && withRustDocTests(file.Before, file.After) == file.Before
}
