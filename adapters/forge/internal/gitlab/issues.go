package gitlab

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"kelix/adapters/forge/internal/convert"
	"kelix/internal/forge"
)

type issue struct {
	IID                int
	URL                string `json:"web_url"`
	Author             user
	Title, Description string
	Labels             []string
	UpdatedAt          string `json:"updated_at"`
}

// LabelledIssues implements forge.Issues.
func (c *Client) LabelledIssues(ctx context.Context, label string) ([]forge.Issue, error) {
	issues, err := list[issue](ctx, c, "/issues?state=opened&sort=asc&per_page=100&labels=%s", label)
	var found []forge.Issue
	for _, i := range issues {
		// To the filter, Any and None are no names.
		if slices.Contains(i.Labels, label) {
			found = append(found, forge.Issue{Number: i.IID, URL: i.URL, Author: i.Author.name(), Title: i.Title, Body: i.Description, Version: fmt.Sprint(i.UpdatedAt, i.Labels)})
		}
	}
	return convert.Issues(found), err
}

type labelEvent struct {
	User      user
	Action    string
	Label     struct{ Name string }
	CreatedAt time.Time `json:"created_at"`
}

// Labelling implements forge.Issues.
func (c *Client) Labelling(ctx context.Context, number int, label string) (forge.Labelling, error) {
	events, err := list[labelEvent](ctx, c, "/issues/%d/resource_label_events?per_page=100", number)
	if err != nil {
		return forge.Labelling{}, err
	}
	var last labelEvent
	for _, e := range events {
		if e.Action == "add" && e.Label.Name == label && !e.CreatedAt.Before(last.CreatedAt) {
			last = e
		}
	}
	notes, err := list[note](ctx, c, "/issues/%d/notes?per_page=100", number)
	if err != nil {
		return forge.Labelling{}, err
	}
	return forge.Labelling{By: last.User.name(), IsEditedSince: slices.ContainsFunc(notes, func(n note) bool {
		// Newer servers put the note about a title in HTML.
		return n.System && n.CreatedAt.After(last.CreatedAt) && (strings.Contains(n.Body, "changed the description") || strings.Contains(n.Body, "changed title from"))
	})}, nil
}
