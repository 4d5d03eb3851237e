package markdown

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func TestItems(t *testing.T) {
	for name, c := range map[string]struct {
		source string
		want   []string // line, nesting, box, text and the number of lines in the body
	}{
		"markers":      {"- a\n* [x] b\n+ [ ] c\n1. [X] d\n2) [] e\n-[ ] f", []string{"1 a", "2 [x] b", "3 [ ] c", "4 [x] d", "5 [ ] e", "6 [ ] f"}},
		"not items":    {"**bold**\n---\n1.5 litres\n-x\n> - [ ] quoted", nil},
		"not boxes":    {"- [x](url)\n- [2026] a", []string{"1 [x](url)", "2 [2026] a"}},
		"nesting":      {"- a\n\t- b\n\n  note\n - c\nprose", []string{"1 a +3", "2 > b", "5 c"}},
		"line endings": {"\ufeff- a\r\n- b\r- c", []string{"1 a", "2 b", "3 c"}},
		"wide spaces":  {"-\u00a0[\u00a0]\u00a0a\n\u3000note", []string{"1 [ ] a +1"}},
		"fences":       {"```\n- a\n```\n- b\n  ~~~\n  - c\n  ~~~\n````\n```\n- d\n````", []string{"4 b +3"}},
		"open fence":   {"- a\n  ```\n- b", []string{"1 a +1", "3 b"}},
		"comments":     {"<!-- - a -->\n- b\n<!--\n\n- c\n-->\n- d", []string{"2 b", "7 d"}},
		"details":      {"<details>\n- a\n</details>\n<!-- -->", []string{"2 a"}},
	} {
		var got []string
		for _, item := range Parse(c.source).Items {
			text := fmt.Sprint(item.Line.Number, " ")
			if item.Nested {
				text += "> "
			}
			if item.Box != nil {
				text += map[bool]string{true: "[x] ", false: "[ ] "}[item.Box.Ticked]
			}
			if text += item.Text; len(item.Body) > 0 {
				text += fmt.Sprint(" +", len(item.Body))
			}
			got = append(got, text)
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestHeadings(t *testing.T) {
	var got []string
	source := "# One #\n##Two\n#3 is prose\n\nThree\n===\n<details><summary><b>Four</b></summary>\n    ### **Five**\n```\n# code\n```\n<h2>Six</h2>"
	for _, heading := range Parse(source).Headings {
		got = append(got, fmt.Sprint(heading.Level, heading.Text))
	}
	if diff := cmp.Diff([]string{"1One", "2Two", "1Three", "7Four", "3Five", "2Six"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestUnclosed(t *testing.T) {
	for source, want := range map[string]int{"a\n```\nb": 2, "<!-- a -->\n<!--\nb": 2, "```\na\n```": 0, "<!--\n-->": 0, "": 0} {
		got := 0
		if hidden := Parse(source).Unclosed(); len(hidden) > 0 {
			got = hidden[0].Number
		}
		if got != want {
			t.Errorf("%q opens on line %d, want %d", source, got, want)
		}
	}
}

func TestMasked(t *testing.T) {
	if got, want := Masked("a `b|c` \\| `d <!-- | --> e"), "a `___` __ `d            e"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnyTextHasSoundPositions(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"- ", "1.", "[ ]", "[x]", "\n", "\r\n", "\r", "  ", "\t", "```", "<!--", "-->", "#", "=", "é", "\xff", "\u00a0", "`", "\\", "a"})
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		doc := Parse(source)
		doc.Unclosed()
		var whole strings.Builder
		for _, line := range doc.Lines {
			whole.WriteString(source[line.Span.Start:line.Span.End])
			if !strings.HasPrefix(source[line.At:], line.Text) || len(Masked(line.Text)) != len(line.Text) {
				t.Fatalf("line %d is not where it says", line.Number)
			}
		}
		if whole.String() != source || doc.Apply() != source {
			t.Fatal("the lines do not add up to the source")
		}
		for _, item := range doc.Items {
			if !strings.HasPrefix(source[item.At:], item.Text) || item.Box != nil && source[item.Box.Inside.Start-1] != '[' {
				t.Fatalf("the item on line %d is not where it says", item.Line.Number)
			}
		}
	})
}
