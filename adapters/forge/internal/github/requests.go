package github

import (
	"context"
	"net/http"
	"strings"

	"kelix/adapters/forge/internal/convert"
	"kelix/adapters/forge/internal/rest"
	"kelix/internal/forge"
)

type pull struct {
	Number             int
	NodeID             string `json:"node_id"`
	URL                string `json:"html_url"`
	Title, Body, State string
	Draft              bool
	MergedAt           string `json:"merged_at"`
	MergeableState     string `json:"mergeable_state"` // not in a list
	Head, Base         struct {
		Ref, SHA string
		Repo     struct{ ID int64 }
	}
}

func (p pull) request() forge.Request {
	r := forge.Request{Number: p.Number, URL: p.URL, Branch: p.Head.Ref, Base: p.Base.Ref, Head: p.Head.SHA, Title: p.Title, Body: p.Body, State: forge.Open, IsDraft: p.Draft}
	if p.MergedAt != "" {
		r.State = forge.Merged
	} else if p.State != "open" {
		r.State = forge.Closed
	}
	return r
}

// ours keeps the requests from the repository that kelix pushes to, oldest first.
func (c *Client) ours(ctx context.Context, pulls ...pull) ([]forge.Request, error) {
	var requests []forge.Request
	for _, p := range pulls {
		source, err := c.sourceRepository(ctx)
		if err != nil {
			return nil, err
		}
		if p.Number == 0 {
			return nil, c.api.Unreadable(c.repo + "/pulls")
		}
		if p.Head.Repo.ID == source.ID {
			requests = append(requests, p.request())
		}
	}
	return convert.Requests(requests), nil
}

// OpenRequests implements forge.Requests.
func (c *Client) OpenRequests(ctx context.Context, base string) ([]forge.Request, error) {
	pulls, err := rest.List[pull](ctx, c.api, c.repo+rest.Path("/pulls?state=open&direction=asc&per_page=100&base=%s", base))
	if err != nil {
		return nil, err
	}
	return c.ours(ctx, pulls...)
}

// LatestRequest implements forge.Requests.
func (c *Client) LatestRequest(ctx context.Context, base, branch string) (forge.Request, error) {
	source, err := c.sourceRepository(ctx)
	if err != nil {
		return forge.Request{}, err
	}
	owner, _, _ := strings.Cut(source.FullName, "/")
	pulls, err := rest.Page[pull](ctx, c.api, c.repo+rest.Path("/pulls?state=all&sort=created&direction=desc&per_page=100&base=%s&head=%s", base, owner+":"+branch))
	if err != nil {
		return forge.Request{}, err
	}
	requests, err := c.ours(ctx, pulls...)
	if err != nil {
		return forge.Request{}, err
	}
	return convert.Latest(requests, base, branch)
}

func (c *Client) pull(ctx context.Context, number int) (pull, error) {
	var p pull
	err := c.api.Get(ctx, c.repo+rest.Path("/pulls/%d", number), &p)
	if rest.HasStatus(err, http.StatusNotFound) {
		// A repository that the token cannot see gives the same answer.
		if _, err = c.repository(ctx, c.address.Repo); err == nil {
			err = forge.ErrNotFound
		}
	}
	if err != nil {
		return pull{}, err
	}
	ours, err := c.ours(ctx, p)
	if err == nil && len(ours) == 0 {
		return pull{}, forge.ErrNotFound
	}
	return p, err
}

// Request implements forge.Requests.
func (c *Client) Request(ctx context.Context, number int) (forge.Request, error) {
	p, err := c.pull(ctx, number)
	if err != nil {
		return forge.Request{}, err
	}
	return p.request(), nil
}

// Create implements forge.Requests.
func (c *Client) Create(ctx context.Context, r forge.Request) (forge.Request, error) {
	body := map[string]string{"head": r.Branch, "base": r.Base, "title": convert.Title(r.Title), "body": r.Body}
	if c.address.IsFork() {
		source, err := c.sourceRepository(ctx)
		if err != nil {
			return forge.Request{}, err
		}
		// The owner alone does not tell two forks in one organisation apart.
		owner, _, _ := strings.Cut(source.FullName, "/")
		body["head"], body["head_repo"] = owner+":"+r.Branch, source.FullName
	}
	var p pull
	err := c.api.Send(ctx, http.MethodPost, c.repo+"/pulls", body, &p)
	if rest.HasStatus(err, http.StatusUnprocessableEntity) {
		return convert.OpenOr(ctx, c, r, err)
	}
	if err == nil && p.Number == 0 {
		err = c.api.Unreadable(c.repo + "/pulls")
	}
	return p.request(), err
}

// Update implements forge.Requests.
func (c *Client) Update(ctx context.Context, r forge.Request) error {
	if _, err := c.pull(ctx, r.Number); err != nil {
		return err
	}
	return c.api.Send(ctx, http.MethodPatch, c.repo+rest.Path("/pulls/%d", r.Number), map[string]string{"title": convert.Title(r.Title), "body": r.Body}, nil)
}

// LongestBody implements forge.Requests.
func (c *Client) LongestBody() int { return 65_536 }
