package planning

import (
	"slices"
	"strings"

	"kelix/markdown"
)

// Decision is a choice that a plan leaves open.
type Decision struct {
	Question       string   `json:"question"`
	Options        []string `json:"options"`
	Recommendation string   `json:"recommendation"`
	Why            string   `json:"why"`
	Answer         string   `json:"-"` // the owner's, never an agent's
}

// Tidied returns the decision as plain lines, with its recommendation among
// its options. It is false if a part is missing.
func (d Decision) Tidied(clean func(string) string) (Decision, bool) {
	const longest, mostOptions = 400, 8
	plain := func(text string) string { return PlainLine(clean(text), longest) }
	tidy := Decision{Question: PlainLine(clean(d.Question), longestWords), Recommendation: plain(d.Recommendation), Why: plain(d.Why)}
	for _, option := range d.Options[:min(len(d.Options), mostOptions)] {
		if option = plain(option); Fingerprint(option) == Fingerprint(tidy.Recommendation) {
			option = tidy.Recommendation
		}
		if option != "" && !slices.Contains(tidy.Options, option) {
			tidy.Options = append(tidy.Options, option)
		}
	}
	if !slices.Contains(tidy.Options, tidy.Recommendation) {
		tidy.Options = slices.Insert(tidy.Options, 0, tidy.Recommendation)
	}
	return tidy, tidy.Question != "" && tidy.Recommendation != ""
}

const answerLabel = "Answer:"

// WithDecisions returns a phase's CONTEXT.md with the questions that it lacks,
// and the answers filled in where it has none.
func WithDecisions(context string, decisions []Decision) string {
	const heading, longestAnswer = "## Questions", 2000
	for _, d := range decisions {
		doc, answer := markdown.Parse(context), strings.TrimSpace(answerLabel+" "+PlainLine(d.Answer, longestAnswer))
		if line, asked := answerLine(doc, d); asked {
			if line.Text == answerLabel {
				context = doc.Apply(markdown.Edit{Span: markdown.Span{Start: line.At, End: line.At + len(line.Text)}, Text: answer})
			}
			continue
		}
		var lines []string
		if !slices.ContainsFunc(doc.Headings, func(h markdown.Heading) bool { return h.Line.Text == heading }) {
			lines = []string{heading, "", "Each answer is the owner's decision. Where one is empty, the recommendation holds.", ""}
		}
		lines = append(lines, "### "+d.Question, "")
		for _, option := range d.Options {
			if option == d.Recommendation {
				option += " (" + strings.TrimSuffix("recommended: "+d.Why, ": ") + ")"
			}
			lines = append(lines, "- "+option)
		}
		context = doc.Append(append(lines, "", answer)...)
	}
	return context
}

// WithProse returns a CONTEXT.md with an agent's own words on what is open,
// marked so that the next agent does not take them for the owner's.
func WithProse(context, prose string) string {
	if prose = "> " + strings.ReplaceAll(prose, "\n", "\n> "); prose == "> " || strings.Contains(strings.ReplaceAll(context, "\r\n", "\n"), prose) {
		return context
	}
	return markdown.Parse(context).Append(append([]string{"## Open points", "", "An agent wrote these, for the owner to answer.", ""}, strings.Split(prose, "\n")...)...)
}

// IsAnswered reports whether a CONTEXT.md has the owner's answer to a question.
func (d Decision) IsAnswered(context string) bool {
	line, asked := answerLine(markdown.Parse(context), d)
	return asked && line.Text != answerLabel
}

// IsOpen reports whether a CONTEXT.md has the question, with no answer yet.
func (d Decision) IsOpen(context string) bool {
	line, asked := answerLine(markdown.Parse(context), d)
	return asked && line.Text == answerLabel
}

// answerLine finds a question. The line is empty if the owner has rewritten it.
func answerLine(doc markdown.Document, d Decision) (answer markdown.Line, asked bool) {
	for i, line := range doc.Lines {
		switch {
		case Fingerprint(line.Text) == Fingerprint("### "+d.Question):
			asked = true
		case asked && line.Kind == markdown.Title:
			return answer, true
		case asked && strings.HasPrefix(line.Text, answerLabel):
			if i+1 < len(doc.Lines) && doc.Lines[i+1].Text != "" && doc.Lines[i+1].Kind != markdown.Title {
				return doc.Lines[i+1], true // typed on the next line
			}
			return line, true
		}
	}
	return answer, asked
}
