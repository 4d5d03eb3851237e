package gitea

import (
	"context"
	"net/http"
	"strings"

	"kelix/adapters/forge/internal/convert"
	"kelix/adapters/forge/internal/rest"
	"kelix/internal/forge"
)

// Merge implements forge.Requests. Gitea answers for a conflict as it does while it is still looking for one.
func (c *Client) Merge(ctx context.Context, r forge.Request) error {
	now, err := c.Request(ctx, r.Number)
	if err != nil {
		return err
	}
	if isSettled, err := convert.CheckBeforeMerge(now, r.Head); isSettled {
		return err
	}
	repo, err := c.repository(ctx, c.address.Repo)
	if err != nil {
		return err
	}
	style := repo.mergeStyle()
	if style == "" {
		return convert.Forbidden("the repository allows no way to merge")
	}
	err = c.api.Send(ctx, http.MethodPost, c.repo+rest.Path("/pulls/%d/merge", r.Number), map[string]string{"Do": style, "head_commit_id": r.Head}, nil)
	switch refusal := rest.Refused(err, http.StatusMethodNotAllowed, http.StatusConflict, http.StatusForbidden); {
	case refusal == nil:
		return err
	case strings.Contains(refusal.Message, "try again later"):
		return forge.ErrNotKnownYet
	default:
		return convert.Forbidden(refusal.Message)
	}
}

// mergeStyle returns the default one, which need not be among those that are allowed, or else the first that is.
func (r repository) mergeStyle() string {
	isAllowed := map[string]bool{
		"squash": r.AllowSquashMerge, "merge": r.AllowMergeCommits, "rebase": r.AllowRebase, "rebase-merge": r.AllowRebaseExplicit, "fast-forward-only": r.AllowFastForward,
	}
	for _, style := range []string{r.DefaultMergeStyle, "squash", "merge", "rebase", "rebase-merge", "fast-forward-only"} {
		if isAllowed[style] {
			return style
		}
	}
	return ""
}
