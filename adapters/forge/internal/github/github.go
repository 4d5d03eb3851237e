// Package github is the client for GitHub, with Enterprise Cloud and Enterprise Server.
package github

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"

	"kelix/adapters/forge/internal/address"
	"kelix/adapters/forge/internal/rest"
	"kelix/loop/fault"
)

// Client is a forge.Forge.
type Client struct {
	api, graph rest.Client
	address    address.Address
	repo       string // the API's path of the repository that gets the requests
	source     atomic.Pointer[repository]
}

// New gives api its root.
func New(a address.Address, api rest.Client) *Client {
	api.Header = http.Header{"Accept": {"application/vnd.github+json"}, "X-Github-Api-Version": {"2022-11-28"}}
	c := &Client{api: api, graph: api, address: a, repo: "/repos/" + a.Repo}
	c.api.Root, c.graph.Root = a.Server.String()+"/api/v3", a.Server.String()+"/api"
	if a.IsGitHubCloud() {
		c.api.Root, c.graph.Root = "https://api."+a.Server.Host, "https://api."+a.Server.Host
	}
	return c
}

type user struct{ Login string }

// name is "" for the stand-in of a deleted user.
func (u user) name() string {
	if u.Login == "ghost" {
		return ""
	}
	return u.Login
}

type repository struct {
	ID          int64
	FullName    string `json:"full_name"`
	Permissions struct{ Pull, Push bool }
	// A token with few rights is not shown these.
	AllowSquash *bool `json:"allow_squash_merge"`
	AllowRebase *bool `json:"allow_rebase_merge"`
	AllowMerge  *bool `json:"allow_merge_commit"`
}

func (c *Client) repository(ctx context.Context, name string) (repository, error) {
	var r repository
	err := c.api.Get(ctx, "/repos/"+name, &r)
	if err == nil && r.ID == 0 {
		err = c.api.Unreadable("/repos/" + name)
	}
	return r, err
}

// sourceRepository returns the one that kelix pushes to, under the name that it has now.
func (c *Client) sourceRepository(ctx context.Context) (repository, error) {
	if known := c.source.Load(); known != nil {
		return *known, nil
	}
	source, err := c.repository(ctx, c.address.Source)
	if err == nil {
		c.source.Store(&source)
	}
	return source, err
}

// CanPush reports whether the token's owner may push to the remote's repository. An app's
// token is shown no right at all, and passes.
func (c *Client) CanPush(ctx context.Context) (bool, error) {
	source, err := c.repository(ctx, c.address.Source)
	return source.Permissions.Push || !source.Permissions.Pull, err
}

// KnowsWriters reports whether CanWrite gets an answer, which takes the right to push.
func (c *Client) KnowsWriters(ctx context.Context) (bool, error) {
	repo, err := c.repository(ctx, c.address.Repo)
	return repo.Permissions.Push || !repo.Permissions.Pull, err
}

// TryWrites finds out whether the token may open requests, which lets it comment on them too.
func (c *Client) TryWrites(ctx context.Context) error { return c.api.TryWrite(ctx, c.repo+"/pulls") }

type variables struct {
	Owner  string `json:"owner,omitempty"`
	Name   string `json:"name,omitempty"`
	Number int    `json:"number,omitempty"`
	ID     string `json:"id,omitempty"`
	Head   string `json:"head,omitempty"`
}

// queryNumbered reads fields of the issue or the pullRequest with a number, which REST does not have.
func (c *Client) queryNumbered(ctx context.Context, kind string, number int, fields string, reply any) error {
	owner, name, _ := strings.Cut(c.address.Repo, "/")
	query := "query($owner: String!, $name: String!, $number: Int!) { repository(owner: $owner, name: $name) { item: " + kind + "(number: $number) { " + fields + " } } }"
	var data struct {
		Repository struct{ Item json.RawMessage }
	}
	refusal, err := c.graphQL(ctx, query, variables{Owner: owner, Name: name, Number: number}, &data)
	if refusal != "" {
		return fault.New(fault.Setup, c.address.Server.Host+" refuses a query: "+refusal, "give the token from "+c.api.TokenSource+" the right to read issues and pull requests")
	}
	if err == nil && json.Unmarshal(data.Repository.Item, reply) != nil {
		err = c.api.Unreadable("/graphql")
	}
	return err
}

// graphQL returns the reason for a refusal, which comes with the status 200.
func (c *Client) graphQL(ctx context.Context, query string, values variables, data any) (refusal string, err error) {
	body := struct {
		Query     string    `json:"query"`
		Variables variables `json:"variables"`
	}{query, values}
	reply := struct {
		Data   any
		Errors []struct{ Type, Message string }
	}{Data: data}
	if err := c.graph.Send(ctx, http.MethodPost, "/graphql", body, &reply); err != nil || len(reply.Errors) == 0 {
		return "", err
	}
	first := reply.Errors[0]
	if strings.HasPrefix(first.Type, "RATE_LIMIT") || first.Type == "INTERNAL" || first.Type == "SERVICE_UNAVAILABLE" || strings.HasPrefix(first.Message, "Something went wrong") {
		return "", fault.New(fault.Later, c.address.Server.Host+" answered: "+first.Message, "the next run tries again")
	}
	return strings.TrimSpace(first.Type + " " + first.Message), nil
}
