package gitea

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
	UpdatedAt   time.Time `json:"updated_at"`
}

// LabelledIssues implements forge.Issues.
func (c *Client) LabelledIssues(ctx context.Context, name string) ([]forge.Issue, error) {
	path := c.repo + "/issues?state=open&type=issues&limit=50"
	if !strings.Contains(name, ",") {
		path += rest.Path("&labels=%s", name)
	}
	issues, err := rest.List[issue](ctx, c.api, path)
	var found []forge.Issue
	for _, i := range issues {
		// A filter by a label that the repository lacks is ignored.
		if slices.Contains(i.Labels, label{name}) {
			found = append(found, forge.Issue{Number: i.Number, URL: i.URL, Author: i.User.name(), Title: i.Title, Body: i.Body, Version: fmt.Sprint(i.UpdatedAt.Unix(), i.Labels)})
		}
	}
	return convert.Issues(found), err
}

type event struct {
	Type      string
	Body      string // "1" where a label was added
	User      user
	Label     label
	UpdatedAt time.Time `json:"updated_at"`
}

// Labelling implements forge.Issues. The timeline has no edit of the body, so a last change of
// the issue that no event explains is taken for one.
func (c *Client) Labelling(ctx context.Context, number int, name string) (forge.Labelling, error) {
	var now issue
	if err := c.api.Get(ctx, c.repo+rest.Path("/issues/%d", number), &now); err != nil {
		return forge.Labelling{}, err
	}
	var labelling forge.Labelling
	isExplained := false
	// The timeline's total is that of one page, and past its end it is null.
	for page := 1; page <= rest.MostPages; page++ {
		var events []event
		if err := c.api.Get(ctx, c.repo+rest.Path("/issues/%d/timeline?limit=50&page=%d", number, page), &events); err != nil {
			return forge.Labelling{}, err
		}
		if len(events) == 0 {
			break
		}
		for _, e := range events {
			// An event and the issue's time are written one after the other.
			isExplained = isExplained || now.UpdatedAt.Sub(e.UpdatedAt) <= time.Second
			if e.Type == "label" && e.Body == "1" && e.Label.Name == name {
				labelling = forge.Labelling{By: e.User.name()}
			} else if e.Type == "change_title" {
				labelling.IsEditedSince = true
			}
		}
	}
	labelling.IsEditedSince = labelling.IsEditedSince || !isExplained
	return labelling, nil
}
