package github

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
	"kelix/loop/fault"
)

type comment struct {
	ID           int64
	User         user
	Body, Path   string
	Line         int
	OriginalLine int       `json:"original_line"` // all that is left once the line has changed
	ReviewID     int64     `json:"pull_request_review_id"`
	CreatedAt    time.Time `json:"created_at"`
}

type review struct {
	ID          int64
	User        user
	State, Body string
	SubmittedAt time.Time `json:"submitted_at"`
}

// Comments implements forge.Discussions.
func (c *Client) Comments(ctx context.Context, number int) ([]forge.Comment, error) {
	comments, err := rest.List[comment](ctx, c.api, c.repo+rest.Path("/issues/%d/comments?per_page=100", number))
	if err != nil {
		return nil, err
	}
	reviews, err := rest.List[review](ctx, c.api, c.repo+rest.Path("/pulls/%d/reviews?per_page=100", number))
	if err != nil {
		return nil, err
	}
	var lines []comment
	if len(reviews) > 0 {
		if lines, err = rest.List[comment](ctx, c.api, c.repo+rest.Path("/pulls/%d/comments?per_page=100", number)); err != nil {
			return nil, err
		}
	}
	var all []convert.Dated
	for _, one := range comments {
		all = append(all, convert.Dated{At: one.CreatedAt, Comment: forge.Comment{ID: fmt.Sprint("comment-", one.ID), Author: one.User.name(), Text: one.Body}})
	}
	for _, r := range reviews {
		all = append(all, r.comments(lines)...)
	}
	return convert.OldestFirst(all), nil
}

// comments picks a review's own from all that are on lines. A reply is in a review of its own.
func (r review) comments(lines []comment) (said []convert.Dated) {
	verdict, isSubmitted := map[string]forge.Verdict{"APPROVED": forge.Approves, "CHANGES_REQUESTED": forge.WantsChanges, "COMMENTED": ""}[r.State]
	if !isSubmitted {
		return nil
	}
	if verdict != "" || r.Body != "" {
		said = append(said, convert.Dated{At: r.SubmittedAt, Comment: forge.Comment{ID: fmt.Sprint("review-", r.ID), Author: r.User.name(), Text: r.Body, Verdict: verdict}})
	}
	for _, one := range lines {
		if one.ReviewID == r.ID {
			said = append(said, convert.Dated{At: r.SubmittedAt, Comment: forge.Comment{
				ID: fmt.Sprint("line-", one.ID), Author: one.User.name(), Text: one.Body, Verdict: verdict, File: one.Path, Line: cmp.Or(one.Line, one.OriginalLine),
			}})
		}
	}
	return said
}

// AddComment implements forge.Discussions.
func (c *Client) AddComment(ctx context.Context, number int, text string) error {
	return c.api.Send(ctx, http.MethodPost, c.repo+rest.Path("/issues/%d/comments", number), map[string]string{"body": text}, nil)
}

// CanWrite implements forge.Discussions.
func (c *Client) CanWrite(ctx context.Context, login string) (bool, error) {
	if login == "" {
		return false, nil
	}
	var reply struct{ Permission string }
	err := c.api.Get(ctx, c.repo+rest.Path("/collaborators/%s/permission", login), &reply)
	switch {
	case rest.HasStatus(err, http.StatusNotFound):
		return false, nil
	case rest.HasStatus(err, http.StatusForbidden):
		return false, fault.New(fault.Setup, "GitHub does not tell this token who can write to "+c.address.Repo, "list the logins whose words count in [forge] trust")
	}
	return slices.Contains([]string{"write", "admin"}, reply.Permission), err
}
