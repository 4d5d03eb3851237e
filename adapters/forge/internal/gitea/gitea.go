// Package gitea is the client for Gitea. It needs no administrator's rights.
package gitea

import (
	"context"
	"net/http"
	"sync/atomic"

	"kelix/adapters/forge/internal/address"
	"kelix/adapters/forge/internal/rest"
	"kelix/internal/forge"
)

// Client is a forge.Forge.
type Client struct {
	api     rest.Client
	address address.Address
	repo    string // the API's path of the repository that gets the requests
	forkID  atomic.Int64
}

// New gives api its root.
func New(a address.Address, api rest.Client) *Client {
	api.Root = a.Server.String() + "/api/v1"
	return &Client{api: api, address: a, repo: "/repos/" + a.Repo}
}

type user struct {
	ID    int64
	Login string
}

// name is "" for the stand-in of a deleted user, whose ID is -1.
func (u user) name() string {
	if u.ID == -1 {
		return ""
	}
	return u.Login
}

type repository struct {
	ID                  int64
	Permissions         struct{ Push bool }
	DefaultMergeStyle   string `json:"default_merge_style"`
	AllowMergeCommits   bool   `json:"allow_merge_commits"`
	AllowSquashMerge    bool   `json:"allow_squash_merge"`
	AllowRebase         bool   `json:"allow_rebase"`
	AllowRebaseExplicit bool   `json:"allow_rebase_explicit"`
	AllowFastForward    bool   `json:"allow_fast_forward_only_merge"`
}

func (c *Client) repository(ctx context.Context, name string) (repository, error) {
	var r repository
	err := c.api.Get(ctx, "/repos/"+name, &r)
	if err == nil && r.ID == 0 {
		err = c.api.Unreadable("/repos/" + name)
	}
	return r, err
}

// notFound tells a missing request from a missing repository, which both give 404.
func (c *Client) notFound(ctx context.Context, err error) error {
	if !rest.HasStatus(err, http.StatusNotFound) {
		return err
	}
	if _, err := c.repository(ctx, c.address.Repo); err != nil {
		return err
	}
	return forge.ErrNotFound
}

// CanPush reports whether the token's owner may push to the remote's repository.
func (c *Client) CanPush(ctx context.Context) (bool, error) {
	source, err := c.repository(ctx, c.address.Source)
	return source.Permissions.Push, err
}

// TryWrites finds out whether the token may open requests and comment, which are two scopes.
func (c *Client) TryWrites(ctx context.Context) error {
	if err := c.api.TryWrite(ctx, c.repo+"/pulls"); err != nil {
		return err
	}
	return c.api.TryWrite(ctx, c.repo+"/issues/0/comments")
}
