// Package gitlab is the client for GitLab, hosted or self-managed.
package gitlab

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"

	"kelix/adapters/forge/internal/address"
	"kelix/adapters/forge/internal/rest"
)

// Client is a forge.Forge.
type Client struct {
	api     rest.Client
	address address.Address
	known   atomic.Pointer[projects]
}

// New gives api its root.
func New(a address.Address, api rest.Client) *Client {
	api.Root = a.Server.String() + "/api/v4"
	return &Client{api: api, address: a}
}

type user struct {
	ID       int64
	Username string
}

// name is "" for the stand-in of a deleted user.
func (u user) name() string {
	if u.Username == "ghost" {
		return ""
	}
	return u.Username
}

// projectID names a project in every call, since its old path takes no writes after a renaming.
type projectID int64

func (id projectID) path(format string, values ...any) string {
	return fmt.Sprint("/projects/", int64(id)) + rest.Path(format, values...)
}

// projects are the one that gets the requests, and the one that kelix pushes to.
type projects struct{ target, source projectID }

type project struct {
	ID             projectID
	HasMergeTrains bool `json:"merge_trains_enabled"`
}

func (c *Client) project(ctx context.Context, name string) (project, error) {
	var p project
	err := c.api.Get(ctx, rest.Path("/projects/%s", name), &p)
	if err == nil && p.ID == 0 {
		err = c.api.Unreadable("/projects/" + name)
	}
	return p, err
}

func (c *Client) projects(ctx context.Context) (projects, error) {
	if known := c.known.Load(); known != nil {
		return *known, nil
	}
	target, err := c.project(ctx, c.address.Repo)
	source := target
	if err == nil && c.address.IsFork() {
		source, err = c.project(ctx, c.address.Source)
	}
	if err != nil {
		return projects{}, err
	}
	c.known.Store(&projects{target.ID, source.ID})
	return *c.known.Load(), nil
}

// list reads every page of a list of the project that gets the requests.
func list[Item any](ctx context.Context, c *Client, format string, values ...any) ([]Item, error) {
	ids, err := c.projects(ctx)
	if err != nil {
		return nil, err
	}
	return rest.List[Item](ctx, c.api, ids.target.path(format, values...))
}

// CanWrite implements forge.Discussions.
func (c *Client) CanWrite(ctx context.Context, login string) (bool, error) {
	ids, err := c.projects(ctx)
	if err != nil || login == "" {
		return false, err
	}
	users, err := rest.Page[user](ctx, c.api, rest.Path("/users?username=%s", login))
	if err != nil || len(users) == 0 {
		return false, err
	}
	return c.isDeveloper(ctx, ids.target, users[0])
}

// isDeveloper counts the role that a group gives, too.
func (c *Client) isDeveloper(ctx context.Context, in projectID, u user) (bool, error) {
	const developer = 30
	var member struct {
		Level int `json:"access_level"`
	}
	err := c.api.Get(ctx, in.path("/members/all/%d", u.ID), &member)
	if rest.HasStatus(err, http.StatusNotFound) {
		return false, nil
	}
	return member.Level >= developer, err
}

// CanPush reports whether the token's owner may push to the remote's repository.
func (c *Client) CanPush(ctx context.Context) (bool, error) {
	ids, err := c.projects(ctx)
	if err != nil {
		return false, err
	}
	var self user
	if err := c.api.Get(ctx, "/user", &self); err != nil {
		return false, err
	}
	return c.isDeveloper(ctx, ids.source, self)
}

// KnowsWriters is true, since whoever can see a project is shown its members.
func (*Client) KnowsWriters(context.Context) (bool, error) { return true, nil }

// TryWrites finds out whether the token has the scope that writes need.
func (c *Client) TryWrites(ctx context.Context) error {
	ids, err := c.projects(ctx)
	if err != nil {
		return err
	}
	return c.api.TryWrite(ctx, ids.source.path("/merge_requests"))
}
