package github

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"kelix/adapters/forge/internal/convert"
	"kelix/adapters/forge/internal/rest"
	"kelix/internal/forge"
)

type label struct{ Name string }

type issue struct {
	Number      int
	URL         string `json:"html_url"`
	User        user
	Title, Body string
	Labels      []label
	UpdatedAt   string    `json:"updated_at"`
	PullRequest *struct{} `json:"pull_request"`
}

// LabelledIssues implements forge.Issues. The case of a label does not count on GitHub.
func (c *Client) LabelledIssues(ctx context.Context, name string) ([]forge.Issue, error) {
	path := c.repo + "/issues?state=open&direction=asc&per_page=100"
	if !strings.Contains(name, ",") {
		path += rest.Path("&labels=%s", name)
	}
	issues, err := rest.List[issue](ctx, c.api, path)
	var found []forge.Issue
	for _, i := range issues {
		if i.PullRequest == nil && slices.ContainsFunc(i.Labels, func(l label) bool { return strings.EqualFold(l.Name, name) }) {
			found = append(found, forge.Issue{Number: i.Number, URL: i.URL, Author: i.User.name(), Title: i.Title, Body: i.Body, Version: fmt.Sprint(i.UpdatedAt, i.Labels)})
		}
	}
	return convert.Issues(found), err
}

type event struct {
	Event     string
	Actor     user
	Label     label
	CreatedAt time.Time `json:"created_at"`
}

// Labelling implements forge.Issues.
func (c *Client) Labelling(ctx context.Context, number int, name string) (forge.Labelling, error) {
	events, err := rest.List[event](ctx, c.api, c.repo+rest.Path("/issues/%d/events?per_page=100", number))
	if err != nil {
		return forge.Labelling{}, err
	}
	var labelling forge.Labelling
	var at time.Time
	for _, e := range events {
		if e.Event == "labeled" && strings.EqualFold(e.Label.Name, name) {
			labelling, at = forge.Labelling{By: e.Actor.name()}, e.CreatedAt
		} else if e.Event == "renamed" {
			labelling.IsEditedSince = true
		}
	}
	var body struct{ LastEditedAt *time.Time }
	if err := c.queryNumbered(ctx, "issue", number, "lastEditedAt", &body); err != nil {
		return forge.Labelling{}, err
	}
	labelling.IsEditedSince = labelling.IsEditedSince || body.LastEditedAt != nil && !body.LastEditedAt.Before(at)
	return labelling, nil
}
