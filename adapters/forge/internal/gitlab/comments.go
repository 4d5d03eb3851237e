package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"kelix/adapters/forge/internal/convert"
	"kelix/internal/forge"
)

type note struct {
	ID                           int64
	Author                       user
	Body                         string
	System, Resolvable, Resolved bool
	CreatedAt                    time.Time `json:"created_at"`
	Position                     struct {
		NewPath string `json:"new_path"`
		NewLine int    `json:"new_line"`
		OldLine int    `json:"old_line"`
	}
}

type discussion struct {
	IsOneNote bool `json:"individual_note"`
	Notes     []note
}

type reviewer struct {
	User      user
	State     string
	CreatedAt time.Time `json:"created_at"`
}

// Comments implements forge.Discussions. GitLab has no reviews. A thread that is not resolved
// wants changes, and one that is counts as dismissed.
func (c *Client) Comments(ctx context.Context, number int) ([]forge.Comment, error) {
	discussions, err := list[discussion](ctx, c, "/merge_requests/%d/discussions?per_page=100", number)
	if err != nil {
		return nil, err
	}
	reviewers, err := list[reviewer](ctx, c, "/merge_requests/%d/reviewers?per_page=100", number)
	if err != nil {
		return nil, err
	}
	var all []convert.Dated
	var systemNotes []note
	for _, d := range discussions {
		all = append(all, d.comments()...)
		systemNotes = append(systemNotes, slices.DeleteFunc(d.Notes, func(n note) bool { return !n.System })...)
	}
	for _, verdict := range verdicts(systemNotes, reviewers) {
		// The summary of a review is a plain note, which is written just before its verdict.
		for i, one := range all {
			if since := verdict.At.Sub(one.At); one.Author == verdict.Author && one.Verdict == "" && since >= 0 && since < 10*time.Second {
				all[i].Verdict = verdict.Verdict
			}
		}
		all = append(all, verdict)
	}
	return convert.OldestFirst(all), nil
}

func (d discussion) comments() (said []convert.Dated) {
	isThread := !d.IsOneNote && slices.ContainsFunc(d.Notes, func(n note) bool { return n.Resolvable })
	if isThread && !slices.ContainsFunc(d.Notes, func(n note) bool { return n.Resolvable && !n.Resolved }) {
		return nil
	}
	for _, n := range d.Notes {
		one := forge.Comment{ID: fmt.Sprint("note-", n.ID), Author: n.Author.name(), Text: asWritten(n.Body), File: n.Position.NewPath, Line: cmp.Or(n.Position.NewLine, n.Position.OldLine)}
		if isThread && n.Author.ID == d.Notes[0].Author.ID {
			one.Verdict = forge.WantsChanges
		}
		if !n.System {
			said = append(said, convert.Dated{At: n.CreatedAt, Comment: one})
		}
	}
	return said
}

// verdicts returns the one that each person stands by, with no text. A reviewer's state says whether
// changes are still wanted, but only a system note tells one time that they were from the next.
func verdicts(systemNotes []note, reviewers []reviewer) (standing []convert.Dated) {
	remove := func(u user) {
		standing = slices.DeleteFunc(standing, func(v convert.Dated) bool { return v.Author == u.name() })
	}
	slices.SortStableFunc(systemNotes, func(a, b note) int { return a.CreatedAt.Compare(b.CreatedAt) })
	for _, n := range systemNotes {
		verdict, isAboutOne := map[string]forge.Verdict{"requested changes": forge.WantsChanges, "approved this merge request": forge.Approves, "unapproved this merge request": ""}[n.Body]
		if isAboutOne {
			remove(n.Author)
		}
		if verdict != "" {
			standing = append(standing, convert.Dated{At: n.CreatedAt, Comment: forge.Comment{ID: fmt.Sprint("verdict-", n.ID), Author: n.Author.name(), Verdict: verdict}})
		}
	}
	for _, r := range reviewers {
		isNoted := slices.ContainsFunc(standing, func(v convert.Dated) bool { return v.Author == r.User.name() && v.Verdict == forge.WantsChanges })
		if wantsChanges := r.State == "requested_changes"; wantsChanges != isNoted {
			if remove(r.User); wantsChanges {
				standing = append(standing, convert.Dated{At: r.CreatedAt, Comment: forge.Comment{ID: fmt.Sprint("reviewer-", r.User.ID), Author: r.User.name(), Verdict: forge.WantsChanges}})
			}
		}
	}
	return standing
}

// AddComment implements forge.Discussions.
func (c *Client) AddComment(ctx context.Context, number int, text string) error {
	ids, err := c.projects(ctx)
	if err != nil {
		return err
	}
	return c.api.Send(ctx, http.MethodPost, ids.target.path("/merge_requests/%d/notes", number), map[string]string{"body": withoutCommands(text)}, nil)
}
