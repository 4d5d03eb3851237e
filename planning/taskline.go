package planning

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"kelix/markdown"
)

// segment is the text between two bars of a task's line, without the space
// around it.
type segment struct {
	text string
	at   int
}

func (s segment) end() int { return s.at + len(s.text) }

// field splits "key: value". The key is empty if the segment has another form.
func (s segment) field() (key string, value segment) {
	before, after, ok := cutColon(s.text)
	key = strings.ToLower(markdown.Trim(before))
	if !ok || strings.ContainsFunc(key, func(r rune) bool { return !unicode.IsLetter(r) && r != '_' && r != '-' }) {
		return "", segment{}
	}
	after = markdown.TrimLeft(after)
	return key, segment{after, s.end() - len(after)}
}

// startsFields tells a field, even a mistyped one, from a bar in the title.
func (s segment) startsFields() bool {
	if key, _ := s.field(); key != "" {
		return key == "verify" || fieldParsers[key] != nil || len(key) > 2 && nearest(key, fieldNames) != ""
	}
	words := strings.FieldsFunc(strings.ToLower(s.text), func(r rune) bool { return unicode.IsSpace(r) || r == '=' })
	return len(words) > 1 && fieldParsers[words[0]] != nil && (hasDigit(words[1]) || slices.Contains(statuses, words[1]))
}

func cutColon(text string) (before, after string, ok bool) {
	const wide = "："
	before, after, ok = strings.Cut(text, ":")
	if at := strings.Index(before, wide); at >= 0 {
		return text[:at], text[at+len(wide):], true
	}
	return before, after, ok
}

func splitSegments(text string, at int) []segment {
	mask := markdown.Masked(text)
	segments := make([]segment, 0, strings.Count(mask, "|")+1)
	for start := 0; start <= len(mask); {
		end, next := len(mask), len(mask)+1
		if n := strings.IndexFunc(mask[start:], func(r rune) bool { return r == '|' || r == '｜' }); n >= 0 {
			end, next = start+n, start+n+len("｜")
			if mask[end] == '|' {
				next = end + 1
			}
		}
		from := end - len(markdown.TrimLeft(mask[start:end]))
		to := from + len(markdown.Trim(mask[start:end]))
		segments = append(segments, segment{text[from:to], at + from})
		start = next
	}
	return segments
}

// segments returns the parts of a task's line, and where its fields start.
func (t *Task) segments() (segments []segment, firstField int) {
	segments = splitSegments(t.source.item.Text, t.source.item.At)
	for len(segments) > 1 && segments[len(segments)-1].text == "" {
		segments = segments[:len(segments)-1]
	}
	if n := slices.IndexFunc(segments[1:], segment.startsFields); n >= 0 {
		return segments, n + 1
	}
	return segments, len(segments)
}

// setField returns the edit that gives a field a value, or with "" removes it.
func (t *Task) setField(name, value string) markdown.Edit {
	segments, first := t.segments()
	for i := first; i < len(segments); i++ {
		if key, _ := segments[i].field(); key == name && value == "" {
			return markdown.Edit{Span: markdown.Span{Start: segments[i-1].end(), End: segments[i].end()}}
		} else if key == name {
			return markdown.Edit{Span: markdown.Span{Start: segments[i].at, End: segments[i].end()}, Text: name + ": " + value}
		}
	}
	if value == "" {
		return markdown.Insert(t.source.end, "")
	}
	return markdown.Insert(t.source.end, " | "+name+": "+value)
}

// Each wrong field, and each unknown ID in one, is a problem to be kept and shown.
const (
	mostSegments  = 100
	longestIDList = 256 << 10
)

func (t *Task) parseLine() {
	item := t.source.item
	segments, firstField := t.segments()
	t.source.end = segments[len(segments)-1].end()
	head := segment{item.Text[segments[0].at-item.At : segments[firstField-1].end()-item.At], segments[0].at}
	t.parseHead(head, firstField < len(segments))
	for _, part := range segments[1:min(firstField, mostSegments)] {
		if key, _ := part.field(); key != "" {
			t.addWarning(fmt.Sprintf("%s is not a field, so it is read as part of the title", quote(key)), "the fields are "+strings.Join(fieldNames, ", "))
		}
	}
	t.parseFields(segments[firstField:])
}

func (t *Task) parseHead(head segment, hasFields bool) {
	t.Title = head.text
	t.source.id = markdown.Span{Start: head.at, End: head.at}
	if id, title, ok := cutID(head.text); ok && (hasFields || hasDigit(id)) {
		t.ID, t.Title = id, title
		t.source.hasID, t.source.id.End = true, head.end()-len(title)
	}
	if t.Title == "" {
		t.addError("this task has no title", `say what is to be done, as in "T1: show the total"`)
	}
	if isMostlyUnreadable(t.Title) {
		t.addError("this title is not UTF-8, so an agent could not read it", "save the file as UTF-8")
	}
}

// cutID splits "T1: title", also with the ID in bold or backticks.
func cutID(text string) (id, title string, ok bool) {
	before, after, ok := cutColon(text)
	id = norm.NFC.String(markdown.Trim(markdown.Visible(before)))
	for _, mark := range []string{"**", "__", "`"} {
		if inner, marked := strings.CutPrefix(id, mark); marked {
			if id, marked = strings.CutSuffix(inner, mark); !marked {
				after = strings.TrimPrefix(after, mark)
			}
		}
	}
	// These colons belong to "http://", "std::sort" and "12:30".
	isInWord := strings.IndexAny(after, "/:") == 0 || strings.IndexAny(after, "0123456789") == 0 && strings.Trim(id, "0123456789") == ""
	return id, markdown.TrimLeft(after), ok && !isInWord && validID(id)
}

func (t *Task) parseFields(segments []segment) {
	var seen []string
	for _, part := range segments {
		key, value := part.field()
		switch {
		case len(t.problems) > 2*mostSegments:
			return
		case (key == "deps" || key == "req") && len(value.text) > longestIDList:
			t.addError(fmt.Sprintf("the field %s is over %d KB", key, longestIDList>>10), "shorten it, or split the task")
		case part.text == "":
		case key == "":
			t.addError(quote(part.text)+" is not a field", `write fields as "| name: value", after the title`)
		case key == "verify":
			t.addError("verify is a note, not a field", `put "verify: COMMAND" on an indented line below the task`)
		case fieldParsers[key] == nil:
			t.addError("unknown field "+quote(key), Suggest(key, fieldNames, "the fields are "+strings.Join(fieldNames, ", ")))
		case slices.Contains(seen, key):
			t.addError("the field "+key+" is given twice", "keep one; lists are separated by commas")
		default:
			seen = append(seen, key)
			if key == "status" {
				t.source.status = markdown.Span{Start: value.at, End: value.end()}
			}
			if value.text != "" {
				fieldParsers[key](t, markdown.Visible(value.text))
			}
		}
	}
}
