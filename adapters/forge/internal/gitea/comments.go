package gitea

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"kelix/adapters/forge/internal/convert"
	"kelix/adapters/forge/internal/rest"
	"kelix/internal/forge"
)

type comment struct {
	ID         int64
	User       user
	Body, Path string
	Line       int       `json:"position"`
	OldLine    int       `json:"original_position"`
	CreatedAt  time.Time `json:"created_at"`
}

type review struct {
	ID          int64
	User        user
	State, Body string
	Dismissed   bool
	Comments    int       `json:"comments_count"`
	SubmittedAt time.Time `json:"submitted_at"`
}

// Comments implements forge.Discussions.
func (c *Client) Comments(ctx context.Context, number int) ([]forge.Comment, error) {
	// This list ignores paging, and comes whole.
	comments, err := rest.Page[comment](ctx, c.api, c.repo+rest.Path("/issues/%d/comments", number))
	if err != nil {
		return nil, err
	}
	var all []convert.Dated
	for _, one := range comments {
		all = append(all, convert.Dated{At: one.CreatedAt, Comment: forge.Comment{ID: fmt.Sprint("comment-", one.ID), Author: one.User.name(), Text: one.Body}})
	}
	reviews, err := rest.List[review](ctx, c.api, c.repo+rest.Path("/pulls/%d/reviews?limit=50", number))
	if err != nil {
		return nil, err
	}
	restoreReplaced(reviews)
	for _, r := range reviews {
		said, err := c.reviewComments(ctx, number, r)
		if err != nil {
			return nil, err
		}
		all = append(all, said...)
	}
	return convert.OldestFirst(all), nil
}

// restoreReplaced takes a person's requests for changes in a row for one. Gitea marks
// each as dismissed when the next is made, though what it asks for still stands.
func restoreReplaced(reviews []review) {
	slices.SortFunc(reviews, func(a, b review) int { return cmp.Compare(a.ID, b.ID) })
	stillAsks := map[string]bool{}
	for i, r := range slices.Backward(reviews) {
		switch author := r.User.name(); r.State {
		case "REQUEST_CHANGES":
			reviews[i].Dismissed = r.Dismissed && !stillAsks[author]
			stillAsks[author] = !reviews[i].Dismissed
		case "APPROVED":
			stillAsks[author] = false
		}
	}
}

func (c *Client) reviewComments(ctx context.Context, number int, r review) ([]convert.Dated, error) {
	verdict, isSubmitted := map[string]forge.Verdict{"APPROVED": forge.Approves, "REQUEST_CHANGES": forge.WantsChanges, "COMMENT": ""}[r.State]
	if !isSubmitted || r.Dismissed {
		return nil, nil
	}
	var said []convert.Dated
	if verdict != "" || r.Body != "" {
		said = append(said, convert.Dated{At: r.SubmittedAt, Comment: forge.Comment{ID: fmt.Sprint("review-", r.ID), Author: r.User.name(), Text: r.Body, Verdict: verdict}})
	}
	if r.Comments == 0 {
		return said, nil
	}
	lines, err := rest.Page[comment](ctx, c.api, c.repo+rest.Path("/pulls/%d/reviews/%d/comments", number, r.ID))
	slices.SortFunc(lines, func(a, b comment) int { return cmp.Compare(a.ID, b.ID) })
	for _, one := range lines {
		line := convert.Dated{At: r.SubmittedAt, Comment: forge.Comment{
			ID: fmt.Sprint("comment-", one.ID), Author: one.User.name(), Text: one.Body, File: one.Path, Line: cmp.Or(one.Line, one.OldLine),
		}}
		// Replies are filed under the review that they answer, whoever writes them.
		if one.User.ID == r.User.ID {
			line.Verdict = verdict
		}
		if one.CreatedAt.After(line.At) {
			line.At = one.CreatedAt
		}
		said = append(said, line)
	}
	return said, err
}

// AddComment implements forge.Discussions.
func (c *Client) AddComment(ctx context.Context, number int, text string) error {
	return c.api.Send(ctx, http.MethodPost, c.repo+rest.Path("/issues/%d/comments", number), map[string]string{"body": text}, nil)
}
