package gitlab

import (
	"context"
	"net/http"
	"strings"

	"kelix/adapters/forge/internal/convert"
	"kelix/adapters/forge/internal/rest"
	"kelix/internal/forge"
)

type mergeRequest struct {
	IID                            int
	URL                            string `json:"web_url"`
	Title, Description, State, SHA string
	Branch                         string    `json:"source_branch"`
	Base                           string    `json:"target_branch"`
	Source                         projectID `json:"source_project_id"`
	MergeStatus                    string    `json:"detailed_merge_status"`
	IsSquashed                     bool      `json:"squash_on_merge"`
	Pipeline                       *pipeline `json:"head_pipeline"` // not in a list
}

// SplitDraft cuts what marks a draft from a title.
func SplitDraft(title string) (prefix, rest string) {
	return convert.SplitDraft(title, "Draft:", "[Draft]", "(Draft)")
}

// A line that starts with a slash is a command to GitLab, such as /merge. This invisible
// character before the slash keeps it text.
const wordJoiner = "\u2060"

func withoutCommands(text string) string {
	return strings.NewReplacer("\n/", "\n"+wordJoiner+"/", "\r/", "\r"+wordJoiner+"/").Replace("\n" + text)[1:]
}

func asWritten(text string) string {
	return strings.NewReplacer("\n"+wordJoiner+"/", "\n/", "\r"+wordJoiner+"/", "\r/").Replace("\n" + text)[1:]
}

func (m mergeRequest) request() forge.Request {
	prefix, title := SplitDraft(m.Title)
	r := forge.Request{Number: m.IID, URL: m.URL, Branch: m.Branch, Base: m.Base, Head: m.SHA, Title: title, Body: asWritten(m.Description), State: forge.Open, IsDraft: prefix != ""}
	switch m.State { // one that is locked is being merged, which can still fail
	case "merged":
		r.State = forge.Merged
	case "closed":
		r.State = forge.Closed
	}
	return r
}

// ours keeps the requests from the project that kelix pushes to, oldest first.
func (c *Client) ours(ids projects, all ...mergeRequest) ([]forge.Request, error) {
	var requests []forge.Request
	for _, m := range all {
		if m.IID == 0 {
			return nil, c.api.Unreadable(ids.target.path("/merge_requests"))
		}
		if m.Source == ids.source {
			requests = append(requests, m.request())
		}
	}
	return convert.Requests(requests), nil
}

// OpenRequests implements forge.Requests.
func (c *Client) OpenRequests(ctx context.Context, base string) ([]forge.Request, error) {
	ids, err := c.projects(ctx)
	if err != nil {
		return nil, err
	}
	all, err := list[mergeRequest](ctx, c, "/merge_requests?state=opened&sort=asc&per_page=100&target_branch=%s", base)
	if err != nil {
		return nil, err
	}
	return c.ours(ids, all...)
}

// LatestRequest implements forge.Requests.
func (c *Client) LatestRequest(ctx context.Context, base, branch string) (forge.Request, error) {
	ids, err := c.projects(ctx)
	if err != nil {
		return forge.Request{}, err
	}
	all, err := rest.Page[mergeRequest](ctx, c.api, ids.target.path(
		"/merge_requests?state=all&order_by=created_at&sort=desc&per_page=100&target_branch=%s&source_branch=%s&source_project_id=%d", base, branch, ids.source))
	if err != nil {
		return forge.Request{}, err
	}
	requests, err := c.ours(ids, all...)
	if err != nil {
		return forge.Request{}, err
	}
	return convert.Latest(requests, base, branch)
}

// mergeRequest also returns the request's path.
func (c *Client) mergeRequest(ctx context.Context, number int) (m mergeRequest, path string, err error) {
	ids, err := c.projects(ctx)
	if err != nil {
		return m, "", err
	}
	path = ids.target.path("/merge_requests/%d", number)
	if err = c.api.Get(ctx, path, &m); rest.HasStatus(err, http.StatusNotFound) {
		// A project that the token can no longer see gives the same answer.
		if _, err = c.project(ctx, c.address.Repo); err == nil {
			err = forge.ErrNotFound
		}
	}
	if err != nil {
		return m, "", err
	}
	ours, err := c.ours(ids, m)
	if err == nil && len(ours) == 0 {
		err = forge.ErrNotFound
	}
	return m, path, err
}

// Request implements forge.Requests.
func (c *Client) Request(ctx context.Context, number int) (forge.Request, error) {
	m, _, err := c.mergeRequest(ctx, number)
	if err != nil {
		return forge.Request{}, err
	}
	return m.request(), nil
}

// Create implements forge.Requests.
func (c *Client) Create(ctx context.Context, r forge.Request) (forge.Request, error) {
	ids, err := c.projects(ctx)
	if err != nil {
		return forge.Request{}, err
	}
	body := struct {
		Branch      string    `json:"source_branch"`
		Base        string    `json:"target_branch"`
		Target      projectID `json:"target_project_id"`
		Title       string    `json:"title"`
		Description string    `json:"description"`
	}{r.Branch, r.Base, ids.target, convert.Title(r.Title), withoutCommands(r.Body)}
	var m mergeRequest
	err = c.api.Send(ctx, http.MethodPost, ids.source.path("/merge_requests"), body, &m)
	if rest.HasStatus(err, http.StatusConflict) {
		return convert.OpenOr(ctx, c, r, err)
	}
	if err == nil && m.IID == 0 {
		err = c.api.Unreadable(ids.source.path("/merge_requests"))
	}
	return m.request(), err
}

// Update implements forge.Requests.
func (c *Client) Update(ctx context.Context, r forge.Request) error {
	m, path, err := c.mergeRequest(ctx, r.Number)
	if err != nil {
		return err
	}
	prefix, _ := SplitDraft(m.Title)
	_, title := SplitDraft(r.Title)
	return c.api.Send(ctx, http.MethodPut, path, map[string]string{"title": convert.Title(prefix + title), "description": withoutCommands(r.Body)}, nil)
}

// LongestBody implements forge.Requests. GitLab takes a million, and the rest is for withoutCommands.
func (c *Client) LongestBody() int { return 400_000 }
