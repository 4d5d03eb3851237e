package planning

import (
	"strings"

	"kelix/markdown"
)

// note is a "key: text" line below a task or requirement, with the lines that
// continue it.
type note struct {
	key  string
	text string
	line markdown.Line
}

// cutNote splits "key: text", also after a bullet or with the key in bold. A
// colon inside a word starts no note, unless a check would be lost by that.
func cutNote(text string) (key, rest string) {
	const bold = "**"
	before, after, ok := cutColon(text)
	if !ok || before == "" {
		return "", text
	}
	endsWord := func(rest string) bool { return rest == "" || markdown.TrimLeft(rest) != rest }
	isSetOff := text[len(before)] != ':' || endsWord(strings.TrimPrefix(after, bold))
	if strings.ContainsAny(before[:1], "-*+") && endsWord(before[1:]) {
		before = markdown.TrimLeft(before[1:])
	}
	label := strings.TrimRightFunc(before, markdown.IsSpace)
	key = strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(label, bold), bold))
	if key != "verify" && (!isSetOff || label != before || !isKey(key)) {
		return "", text
	}
	if plain, closes := strings.CutPrefix(after, bold); closes && endsWord(plain) {
		after = plain
	}
	return key, markdown.TrimLeft(after)
}

func isKey(word string) bool {
	return word != "" && 'a' <= word[0] && word[0] <= 'z' && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789_-") == ""
}

func parseNotes(doc markdown.Document, body []markdown.Line) []note {
	var notes []note
	for i, line := range body {
		if line.Kind != markdown.Prose && line.Kind != markdown.ListItem {
			continue
		}
		if key, text := cutNote(line.Text); key != "" {
			notes = append(notes, note{key, joinWrapped(doc, text, body[i+1:]), line})
		}
	}
	return notes
}

// joinWrapped joins a note's text with its wrapped lines. A note with no text
// of its own may have a code block instead.
func joinWrapped(doc markdown.Document, text string, below []markdown.Line) string {
	if text == "" && len(below) > 0 && below[0].Kind == markdown.Fence {
		end := 1
		for end < len(below) && below[end].Kind == markdown.Code {
			end++
		}
		return doc.Dedent(below[1:end])
	}
	parts := []string{text}
	for _, line := range below {
		if key, _ := cutNote(line.Text); key != "" || line.Kind != markdown.Prose {
			break
		}
		parts[len(parts)-1] = strings.TrimSuffix(parts[len(parts)-1], ` \`)
		parts = append(parts, line.Text)
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}

// verifyCommands returns an item's own checks. A check that would be passed
// over in silence is a problem.
func verifyCommands(file string, item markdown.Item, notes []note) (commands []string, problems []Problem) {
	const longestCommand = 128 << 10 // Linux passes no argument of that size to a shell
	for _, note := range notes {
		switch command := withoutBackticks(note.text); {
		case note.key != "verify":
		case command == "":
			problems = append(problems, Problem{File: Path(file), Line: note.line.Number, Cause: "verify has no command", Hint: "write the command after the colon, or remove the line"})
		case len(command) >= longestCommand:
			problems = append(problems, Problem{File: Path(file), Line: note.line.Number, Cause: "this verify command is 128 KB or more", Hint: "put it in a script, and name that"})
		default:
			commands = append(commands, command)
		}
	}
	for _, line := range item.Wrap {
		if key, _ := cutNote(line.Text); key == "verify" && line.Indent <= item.Line.Indent {
			problems = append(problems, Problem{File: Path(file), Line: line.Number, Cause: "this verify line is not indented, so it belongs to nothing", Hint: "indent it by two spaces"})
		}
	}
	return commands, problems
}

// withoutBackticks unwraps a command written as code, which a shell would
// take for a substitution.
func withoutBackticks(command string) string {
	inner := strings.Trim(command, "`")
	if strings.HasPrefix(command, "`") && strings.HasSuffix(command, "`") && !strings.Contains(inner, "`") {
		return strings.TrimSpace(inner)
	}
	return command
}

// Brief identifies what the task asks of an agent. Its checks are left out,
// since mending one does not change the work.
func (t *TaskStatus) Brief() string {
	brief := TaskTrailers(t)
	for line := range strings.Lines(t.Notes) {
		if key, _ := cutNote(strings.TrimSpace(line)); key != "verify" {
			brief = append(brief, strings.Replace(line, runnerPrefix, "", 1))
		}
	}
	return Fingerprint(strings.Join(brief, ""))
}
