package gitea

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"kelix/adapters/forge/internal/rest"
)

type team struct {
	ID    int64
	Units map[string]string `json:"units_map"`
}

func isWrite(permission string) bool {
	return slices.Contains([]string{"write", "admin", "owner"}, permission)
}

func (t team) onlyReads() bool { return !isWrite(t.Units["repo.code"]) }

func has(users []user, login string) bool {
	return slices.ContainsFunc(users, func(u user) bool { return strings.EqualFold(u.Login, login) })
}

// teams returns those of an organisation's repository. A person's has none.
func (c *Client) teams(ctx context.Context) ([]team, error) {
	teams, err := rest.Page[team](ctx, c.api, c.repo+"/teams")
	if rest.HasStatus(err, http.StatusMethodNotAllowed) {
		return nil, nil
	}
	return teams, err
}

// CanWrite implements forge.Discussions. Only an administrator may ask for another user's rights, and
// that answer leaves out most teams. Anyone may ask who can be assigned, but that includes teams that only read.
func (c *Client) CanWrite(ctx context.Context, login string) (bool, error) {
	if login == "" {
		return false, nil
	}
	var reply struct{ Permission string }
	err := c.api.Get(ctx, c.repo+rest.Path("/collaborators/%s/permission", login), &reply)
	if isWrite(reply.Permission) || isFailure(err) {
		return err == nil, err
	}
	assignees, err := rest.Page[user](ctx, c.api, c.repo+"/assignees")
	if !has(assignees, login) {
		return false, err
	}
	teams, err := c.teams(ctx)
	if !slices.ContainsFunc(teams, team.onlyReads) {
		return err == nil, err
	}
	return c.isKnownWriter(ctx, login, slices.DeleteFunc(teams, team.onlyReads))
}

// isKnownWriter looks among the organisation's owners, and in the teams whose members the token is shown.
func (c *Client) isKnownWriter(ctx context.Context, login string, teams []team) (bool, error) {
	organisation, _, _ := strings.Cut(c.address.Repo, "/")
	var rights struct {
		IsOwner bool `json:"is_owner"`
	}
	err := c.api.Get(ctx, rest.Path("/users/%s/orgs/%s/permissions", login, organisation), &rights)
	if rights.IsOwner || isFailure(err) {
		return rights.IsOwner, err
	}
	for _, t := range teams {
		members, err := rest.List[user](ctx, c.api, rest.Path("/teams/%d/members?limit=50", t.ID))
		if has(members, login) || isFailure(err) {
			return err == nil, err
		}
	}
	return false, nil
}

// KnowsWriters reports whether CanWrite is true for everyone who can write.
func (c *Client) KnowsWriters(ctx context.Context) (bool, error) {
	teams, err := c.teams(ctx)
	if !slices.ContainsFunc(teams, team.onlyReads) {
		return true, err
	}
	for _, t := range teams {
		if err := c.api.Get(ctx, rest.Path("/teams/%d/members", t.ID), nil); rest.HasStatus(err, http.StatusForbidden, http.StatusNotFound) {
			return false, nil
		} else if err != nil {
			return false, err
		}
	}
	return true, nil
}

// isFailure is false for what is only hidden from the token.
func isFailure(err error) bool {
	return err != nil && !rest.HasStatus(err, http.StatusForbidden, http.StatusNotFound)
}
