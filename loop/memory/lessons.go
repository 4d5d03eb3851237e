package memory

import (
	"strings"

	"kelix/markdown"
)

// lessonsIn returns each bullet, with what is nested in it, and each paragraph,
// on one line and in the file's order.
func lessonsIn(doc markdown.Document) []string {
	items := map[int]markdown.Item{}
	for _, item := range doc.Items {
		items[item.Line.Number] = item
	}
	var lessons, words []string
	finish := func() {
		if lesson := strings.Join(words, " "); lesson != introduction && lessonKey(lesson) != "" {
			lessons = append(lessons, lesson)
		}
		words = words[:0]
	}
	var bullet markdown.Item
	for _, line := range doc.Lines {
		item, isItem := items[line.Number]
		// A wrapped line that is not indented ends an item's span, but not the item.
		followsWrap := len(bullet.Wrap) > 0 && len(words) > 0 && line.Indent > bullet.Line.Indent+1
		switch {
		case isItem && !item.Nested && !followsWrap:
			finish()
			words, bullet = append(words, wordsOf(item.Text)...), item
		case isItem, line.Kind == markdown.Prose && strings.Trim(line.Text, "=-*_") != "":
			words = append(words, wordsOf(line.Text)...)
		case line.Span.Start >= bullet.Span.End:
			finish()
		case line.Kind == markdown.Code: // a command that the bullet is about
			words = append(words, strings.Fields(line.Text)...)
		}
	}
	finish()
	return lessons
}

// wordsOf leaves out comments, which the owner wrote for no agent.
func wordsOf(text string) []string {
	if !strings.Contains(text, "<!--") {
		return strings.Fields(text)
	}
	visible := []byte(text)
	for i, b := range []byte(markdown.Masked(text)) {
		if b == ' ' {
			visible[i] = b
		}
	}
	return strings.Fields(string(visible))
}
