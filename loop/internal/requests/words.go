package requests

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"kelix/internal/forge"
	"kelix/loop/project"
	"kelix/loop/prompt"
)

// command starts a comment that is meant for kelix.
const command = "/kelix"

// said is what people have written on a request.
type said struct {
	rework  *rework // nil unless a trusted person asks for something new
	authors []string
	digest  string // of all of it
}

// listen returns the requests for changes and the commands that have not been dealt with. Trusted
// people's other new comments on lines come along, since "see my comments" means those.
func (q *Requests) listen(ctx context.Context, r *record) (s said, err error) {
	const longestComment, longestAll = 8000, 30_000
	comments, err := q.Forge.Comments(ctx, r.Number)
	if err != nil {
		return s, err
	}
	var ids []string
	found, size, isAsked := rework{From: r.Head}, 0, false
	for i, comment := range comments {
		ids = append(ids, comment.ID)
		asks := isCommand(comment.Text) || comment.Verdict == forge.WantsChanges && !isApprovedAmong(comment.Author, comments[i+1:])
		if !asks && comment.File == "" || slices.Contains(r.Heard, comment.ID) || size > longestAll { // the rest has the next round
			continue
		}
		if isTrusted, err := q.trusts(ctx, comment.Author); err != nil {
			return s, err
		} else if !isTrusted {
			continue
		}
		if isAsked = isAsked || asks; asks && !slices.Contains(s.authors, comment.Author) {
			s.authors = append(s.authors, comment.Author)
		}
		words := q.Scrub(wordsOf(comment, longestComment))
		found.Heard, found.Words, size = append(found.Heard, comment.ID), append(found.Words, words), size+len(words)
	}
	if s.digest = project.Digest(ids...); isAsked {
		found.ID = project.Digest(found.Heard...)
		s.rework = &found
	}
	return s, nil
}

// isCommand takes any line but a quoted one.
func isCommand(text string) bool {
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 && strings.EqualFold(strings.TrimRight(words[0], ",:"), command) {
			return !strings.HasPrefix(text, answerMark)
		}
	}
	return false
}

func isApprovedAmong(author string, comments []forge.Comment) bool {
	return slices.ContainsFunc(comments, func(c forge.Comment) bool { return c.Author == author && c.Verdict == forge.Approves })
}

func wordsOf(comment forge.Comment, limit int) string {
	from := comment.Author + " says"
	switch {
	case comment.Line > 0:
		from += fmt.Sprintf(", at %s:%d", comment.File, comment.Line)
	case comment.File != "":
		from += ", of " + comment.File
	case comment.Verdict == forge.WantsChanges:
		from = comment.Author + " requests changes"
	}
	return strings.TrimSuffix(from+":\n"+prompt.Excerpt(strings.ReplaceAll(comment.Text, "\r\n", "\n"), limit), ":\n")
}

func (q *Requests) trusts(ctx context.Context, login string) (isTrusted bool, err error) {
	if trust := q.Settings.Trust; len(trust) > 0 || login == "" {
		return slices.ContainsFunc(trust, func(named string) bool { return strings.EqualFold(strings.TrimPrefix(named, "@"), login) }), nil
	}
	isTrusted, isKnown := q.isTrusted[login]
	if !isKnown {
		isTrusted, err = q.Forge.CanWrite(ctx, login)
		q.isTrusted[login] = isTrusted
	}
	return isTrusted, err
}
