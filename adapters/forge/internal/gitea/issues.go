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
	"kelix/loop/fault"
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
	CreatedAt time.Time `json:"created_at"`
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
	var labelledAt time.Time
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
				labelling, labelledAt = forge.Labelling{By: e.User.name()}, e.CreatedAt
			} else if e.Type == "change_title" {
				labelling.IsEditedSince = true
			}
		}
	}
	editedAt, err := c.bodyEditedAt(ctx, number)
	labelling.IsEditedSince = labelling.IsEditedSince || !isExplained || editedAt.After(labelledAt)
	return labelling, err
}

// bodyEditedAt reads the menu of edits on the issue's page, which Gitea serves only for a public
// repository. It returns the zero time for any other, and for a body that was never edited.
func (c *Client) bodyEditedAt(ctx context.Context, number int) (latest time.Time, err error) {
	var menu struct{ Results []struct{ Name string } }
	site := c.api
	site.Root = c.address.Server.String()
	if err := site.Get(ctx, "/"+c.address.Repo+rest.Path("/issues/%d/content-history/list", number), &menu); fault.Is(err, fault.Later) {
		return latest, err
	}
	for _, entry := range menu.Results {
		_, after, _ := strings.Cut(entry.Name, `datetime="`)
		text, _, _ := strings.Cut(after, `"`)
		if at, err := time.Parse(time.RFC3339, text); err == nil && at.After(latest) {
			latest = at
		}
	}
	return latest, nil
}
