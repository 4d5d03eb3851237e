// Package memory keeps the lessons of verified work in a Markdown file that
// the owner may edit, and picks those that bear on a task.
package memory

import (
	"strings"
	"unicode"

	"kelix/markdown"
	"kelix/markdown/lazy"
	"kelix/planning"
)

// File is where the lessons are, inside the plan's folder.
const File = "memory/project.md"

const (
	mostLessons   = 5
	longestLesson = 300

	heading      = "# Project memory"
	introduction = "Lessons from verified work, which you may edit: agents are shown those that bear on their task."
)

var (
	// An ID holds a digit or is in capitals, which tells it from a last word in parentheses.
	taskSuffix = lazy.Regexp(`\s\((?:\pL[\pL\d_.-]*\d[\pL\d_.-]*|\d+(?:\.\d+)*|[A-Z][A-Z_-]*)\)\.?$`)
	// At the start of a bullet, these would make it more than plain text.
	blockMarks = lazy.Regexp("^(?:(?:[-*+]+|#+|\\d+[.)])(?: |$)|>|(?:[-*+]|\\d+[.)])?\\[ ?[xX]? ?\\]|```+|~~~+| )+")
)

// With returns the file's text with a task's new lessons appended.
func With(text string, task string, lessons []string) string {
	doc := markdown.Parse(text)
	suffix := ""
	if task = bulletText(task); task != "" {
		suffix = " (" + task + ")"
	}
	known := map[string]bool{"": true}
	for _, lesson := range lessonsIn(doc) {
		known[lessonKey(strings.TrimSuffix(lesson, suffix))] = true
		known[lessonKey(withoutTask(lesson))] = true
	}
	var bullets []string
	for _, lesson := range lessons {
		lesson = strings.TrimSuffix(bulletText(lesson), suffix)
		if key := lessonKey(lesson); !known[key] && !known[lessonKey(withoutTask(lesson))] && len(bullets) < mostLessons {
			known[key] = true
			bullets = append(bullets, "- "+lesson+suffix)
		}
	}
	if len(bullets) == 0 {
		return text
	}
	return doc.Apply(doc.InsertLines(len(text), append(linesBeforeList(doc), bullets...)...))
}

// bulletText makes an agent's text fit to be one ordinary bullet.
func bulletText(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Bidi_Control, r) || r == '\ufeff' {
			return -1
		}
		return r
	}, text)
	text = planning.OneLine(strings.ReplaceAll(text, "<!--", "<! --"), len(text)*2)
	return planning.OneLine(blockMarks().ReplaceAllString(text, ""), longestLesson)
}

func withoutTask(lesson string) string {
	if at := strings.LastIndex(lesson, " ("); at >= 0 && taskSuffix().MatchString(lesson[at:]) {
		return lesson[:at]
	}
	return lesson
}

// lessonKey is what two spellings of one lesson share.
func lessonKey(lesson string) string {
	return strings.Map(func(r rune) rune {
		if !isWordPart(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, lesson)
}

// linesBeforeList returns the lines that must come before new bullets for them to be read
// as a list.
func linesBeforeList(doc markdown.Document) []string {
	if strings.TrimSpace(strings.TrimPrefix(doc.Source, "\ufeff")) == "" {
		return []string{heading, "", introduction, ""}
	}
	last := doc.Lines[len(doc.Lines)-1]
	if last.Kind == markdown.ListItem {
		return nil
	}
	// Only the parser knows whether a last fence opens or closes.
	probe := markdown.Parse(doc.Apply(doc.InsertLines(len(doc.Source), "- probe")))
	if hidden := probe.Unclosed(); len(hidden) > 0 {
		if hidden[0].Kind == markdown.Comment {
			return []string{"-->", ""}
		}
		return []string{closingFence(probe, hidden[0]), ""}
	}
	if last.Kind == markdown.Blank {
		return nil
	}
	return []string{""}
}

func closingFence(doc markdown.Document, opening markdown.Line) string {
	fence := opening.Text[max(strings.IndexAny(opening.Text, "`~"), 0):]
	return doc.Margin(opening) + fence[:len(fence)-len(strings.TrimLeft(fence, fence[:min(1, len(fence))]))]
}
