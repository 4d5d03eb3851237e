package gitea

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"kelix/adapters/forge/internal/convert"
	"kelix/adapters/forge/internal/rest"
	"kelix/internal/forge"
)

type pull struct {
	Number             int
	URL                string `json:"html_url"`
	Title, Body, State string
	Merged, Draft      bool
	Head, Base         struct {
		Label  string // the branch; "ref" loses its name when it is deleted
		SHA    string
		RepoID int64 `json:"repo_id"`
	}
}

// splitTitle takes the first word of a draft for a prefix that the server's own config adds.
func (p pull) splitTitle() (prefix, title string) {
	prefix, title = convert.SplitDraft(p.Title, "WIP:", "[WIP]")
	if first, others, ok := strings.Cut(p.Title, " "); ok && p.Draft && prefix == "" {
		return first + " ", others
	}
	return prefix, title
}

func (p pull) request() forge.Request {
	prefix, title := p.splitTitle()
	r := forge.Request{Number: p.Number, URL: p.URL, Branch: p.Head.Label, Base: p.Base.Label, Head: p.Head.SHA, Title: title, Body: p.Body, State: forge.Open, IsDraft: prefix != ""}
	if p.Merged {
		r.State = forge.Merged
	} else if p.State != "open" {
		r.State = forge.Closed
	}
	return r
}

// ours keeps the requests from the repository that kelix pushes to. It goes by IDs, which outlast a renaming.
func (c *Client) ours(ctx context.Context, pulls ...pull) ([]forge.Request, error) {
	if c.address.IsFork() && len(pulls) > 0 && c.forkID.Load() == 0 {
		fork, err := c.repository(ctx, c.address.Source)
		if err != nil {
			return nil, err
		}
		c.forkID.Store(fork.ID)
	}
	var requests []forge.Request
	for _, p := range pulls {
		if p.Number == 0 || p.Base.RepoID == 0 {
			return nil, c.api.Unreadable(c.repo + "/pulls")
		}
		if p.Head.RepoID == cmp.Or(c.forkID.Load(), p.Base.RepoID) {
			requests = append(requests, p.request())
		}
	}
	return convert.Requests(requests), nil
}

// OpenRequests implements forge.Requests.
func (c *Client) OpenRequests(ctx context.Context, base string) ([]forge.Request, error) {
	pulls, err := rest.List[pull](ctx, c.api, c.repo+rest.Path("/pulls?state=open&sort=oldest&limit=50&base_branch=%s", base))
	if err != nil {
		return nil, err
	}
	requests, err := c.ours(ctx, pulls...)
	return slices.DeleteFunc(requests, func(r forge.Request) bool { return r.Base != base }), err
}

// LatestRequest implements forge.Requests. Gitea cannot list by branch, and its look-up gives
// the first request that a branch had. A later one is sought among those that are open, and the
// 50 closed ones that changed last.
func (c *Client) LatestRequest(ctx context.Context, base, branch string) (forge.Request, error) {
	owner, name, _ := strings.Cut(c.address.Source, "/")
	var first pull
	if err := c.api.Get(ctx, c.repo+rest.Path("/pulls/%s/%s/%s:%s", base, owner, name, branch), &first); err != nil {
		return forge.Request{}, c.notFound(ctx, err)
	}
	if first.Number == 0 {
		return forge.Request{}, c.api.Unreadable(c.repo + "/pulls")
	}
	if first.State == "open" {
		return first.request(), nil
	}
	open, err := c.OpenRequests(ctx, base)
	if err != nil {
		return forge.Request{}, err
	}
	pulls, err := rest.Page[pull](ctx, c.api, c.repo+rest.Path("/pulls?state=closed&sort=recentupdate&limit=50&base_branch=%s", base))
	if err != nil {
		return forge.Request{}, err
	}
	closed, err := c.ours(ctx, pulls...)
	if err != nil {
		return forge.Request{}, err
	}
	return convert.Latest(slices.Concat(open, closed, []forge.Request{first.request()}), base, branch)
}

func (c *Client) pull(ctx context.Context, number int) (pull, error) {
	var p pull
	if err := c.api.Get(ctx, c.repo+rest.Path("/pulls/%d", number), &p); err != nil {
		return pull{}, c.notFound(ctx, err)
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
	head := r.Branch
	if c.address.IsFork() {
		owner, _, _ := strings.Cut(c.address.Source, "/")
		head = owner + ":" + head
	}
	var p pull
	err := c.api.Send(ctx, http.MethodPost, c.repo+"/pulls", map[string]string{"head": head, "base": r.Base, "title": convert.Title(r.Title), "body": r.Body}, &p)
	if rest.HasStatus(err, http.StatusConflict) {
		return convert.OpenOr(ctx, c, r, err)
	}
	if err == nil && p.Number == 0 {
		err = c.api.Unreadable(c.repo + "/pulls")
	}
	return p.request(), err
}

// Update implements forge.Requests.
func (c *Client) Update(ctx context.Context, r forge.Request) error {
	p, err := c.pull(ctx, r.Number)
	if err != nil {
		return err
	}
	prefix, _ := p.splitTitle()
	_, title := pull{Title: r.Title}.splitTitle()
	return c.api.Send(ctx, http.MethodPatch, c.repo+rest.Path("/pulls/%d", r.Number), map[string]string{"title": convert.Title(prefix + title), "body": r.Body}, nil)
}

// LongestBody implements forge.Requests. Gitea describes no limit, so this is about that of GitHub.
func (c *Client) LongestBody() int { return 65_535 }
