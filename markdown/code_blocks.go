package markdown

import (
	"bytes"
	"sort"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// commentParser opens comments and no other HTML block: CommonMark would
// hide a list that follows <details> without a blank line.
type commentParser struct{ parser.BlockParser }

func (p commentParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if line, _ := reader.PeekLine(); !bytes.HasPrefix(bytes.TrimSpace(line), []byte("<!--")) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// markLiterals marks the lines of code blocks and comments.
func markLiterals(source string, lines []Line) {
	if !strings.Contains(source, "```") && !strings.Contains(source, "~~~") && !strings.Contains(source, "<!--") {
		return
	}
	blocks := parser.NewParser(parser.WithBlockParsers(
		util.Prioritized(parser.NewThematicBreakParser(), 1),
		util.Prioritized(parser.NewListParser(), 2),
		util.Prioritized(parser.NewListItemParser(), 3),
		util.Prioritized(parser.NewATXHeadingParser(), 4),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 5),
		util.Prioritized(commentParser{parser.NewHTMLBlockParser()}, 6),
		util.Prioritized(parser.NewParagraphParser(), 7),
	))
	plain, starts := plainText(lines)
	mark := func(kind Kind, segments ...text.Segment) {
		for _, segment := range segments {
			lines[sort.SearchInts(starts, segment.Start+1)-1].Kind = kind
		}
	}
	_ = ast.Walk(blocks.Parse(text.NewReader(plain)), func(node ast.Node, _ bool) (ast.WalkStatus, error) { // the visitor never fails
		switch block := node.(type) {
		case *ast.FencedCodeBlock:
			mark(Code, block.Lines().Sliced(0, block.Lines().Len())...)
		case *ast.HTMLBlock:
			mark(Comment, block.Lines().Sliced(0, block.Lines().Len())...)
			if block.HasClosure() {
				mark(Comment, block.ClosureLine)
			}
		}
		return ast.WalkContinue, nil
	})
	for i, line := range lines {
		if line.Kind == Prose && isFence(line.Text) {
			lines[i].Kind = Fence
		}
	}
}

func isFence(text string) bool {
	if strings.HasPrefix(text, "```") {
		return !strings.Contains(strings.TrimLeft(text, "`"), "`")
	}
	return strings.HasPrefix(text, "~~~")
}

// plainText rewrites the lines with the spaces and line endings that goldmark
// knows, and returns where each one starts. It bounds nesting, which costs
// goldmark quadratic time.
func plainText(lines []Line) (plain []byte, starts []int) {
	const deepest = 64
	var out bytes.Buffer
	starts = make([]int, len(lines))
	for i, line := range lines {
		starts[i] = out.Len()
		out.WriteString(strings.Repeat(" ", min(line.Indent, deepest)))
		content := line.Text
		if markers := len(content) - len(strings.TrimLeft(content, "-*+.) \t0123456789")); markers > deepest {
			content = content[:deepest] + content[markers:]
		}
		out.WriteString(content)
		out.WriteByte('\n')
	}
	return out.Bytes(), starts
}

// Unclosed returns the lines of a code block or comment that runs to the end
// of the document for want of its closing mark, from the one that opens it.
func (d Document) Unclosed() []Line {
	end := len(d.Lines)
	if end == 0 {
		return nil
	}
	kind := d.Lines[end-1].Kind
	if kind != Code && kind != Comment {
		return nil
	}
	start := end
	for start > 0 && d.Lines[start-1].Kind == kind {
		if kind == Comment && strings.Contains(d.Lines[start-1].Text, "-->") {
			break
		}
		start--
	}
	if kind == Code {
		start--
	}
	return d.Lines[start:end]
}

// Masked returns a line's text with the insides of code spans and escaped
// characters replaced by underscores, and comments by spaces. Offsets are
// kept, so that punctuation found in the mask can be cut from the text.
func Masked(line string) string {
	if !strings.ContainsAny(line, "`\\<") {
		return line
	}
	mask := []byte(line)
	fill := func(from, to int, with byte) int {
		for i := from; i < to; i++ {
			mask[i] = with
		}
		return to
	}
	lastClose := strings.LastIndex(line, "-->")
	for i := 0; i < len(line); {
		switch rest := line[i:]; {
		case rest[0] == '\\' && len(rest) > 1 && util.IsPunct(rest[1]):
			i = fill(i, i+2, '_')
		case rest[0] == '`':
			ticks := rest[:len(rest)-len(strings.TrimLeft(rest, "`"))]
			if n := strings.Index(rest[len(ticks):], ticks); n >= 0 {
				i = fill(i+len(ticks), i+len(ticks)+n, '_')
			}
			i += len(ticks)
		case i < lastClose && strings.HasPrefix(rest, "<!--"):
			i = fill(i, i+strings.Index(rest, "-->")+len("-->"), ' ')
		default:
			i++
		}
	}
	return string(mask)
}
