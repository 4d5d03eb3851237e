package requests

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"kelix/internal/forge"
	"kelix/markdown"
)

// find returns a record's request as it stands, with no state if there is none.
func (q *Requests) find(ctx context.Context, r *record) (request forge.Request, err error) {
	request, isOpen := q.open[r.Branch]
	switch {
	case isOpen:
		return request, nil
	case r.Number > 0:
		if request, err = q.Forge.Request(ctx, r.Number); errors.Is(err, forge.ErrNotFound) { // an administrator has deleted it
			return forge.Request{State: forge.Closed, URL: r.URL}, nil
		}
	case r.Head != "" && r.Declined == "": // a run may have died just after opening it
		request, err = q.Forge.LatestRequest(ctx, q.Git.Remote.Base, r.Branch)
		if errors.Is(err, forge.ErrNotFound) || r.key == branchKey && request.State != forge.Open && request.Head != r.Head {
			return forge.Request{}, nil
		}
	}
	if request.State == forge.Open {
		q.open[r.Branch] = request
	}
	return request, err
}

// text is what a request says.
type text struct {
	title string
	body  []string
}

// describe opens the request, or brings kelix's part of it up to the work that was pushed.
func (q *Requests) describe(ctx context.Context, r *record, write func() (text, error)) error {
	request, isOpen := q.open[r.Branch]
	if r.Described == r.Pushed && request.Number == r.Number && isOpen {
		return nil
	}
	wanted, err := write()
	if err != nil {
		return err
	}
	if !isOpen && r.Number > 0 {
		if request, err = q.find(ctx, r); err != nil || request.State != forge.Open {
			return err // the next look deals with it
		}
	} else if !isOpen {
		request = forge.Request{Branch: r.Branch, Base: q.Git.Remote.Base, Title: wanted.title, Body: withOwnPart("", wanted.body)}
		if request, err = q.Forge.Create(ctx, request); err != nil {
			return err
		}
		q.notice("opened " + request.URL + " for " + q.name(r))
	}
	if r.Number > 0 { // people may have written in it since it was listed
		if request, err = q.Forge.Request(ctx, request.Number); err != nil {
			return err
		}
	}
	if body := withOwnPart(request.Body, wanted.body); strings.TrimSpace(body) != strings.TrimSpace(request.Body) || wanted.title != request.Title {
		request.Title, request.Body = wanted.title, body
		if err := q.Forge.Update(ctx, request); err != nil {
			return err
		}
		q.notice("updated " + request.URL + " for " + q.name(r))
	}
	q.open[r.Branch], r.Number, r.URL, r.Described = request, request.Number, request.URL, r.Pushed
	return q.save(r)
}

// withOwnPart keeps what people have written around kelix's part. Where they have
// damaged its markers, the part goes first, and what is there stays as their text.
func withOwnPart(body string, lines []string) string {
	const name = "kelix"
	lines = slices.Concat([]string{""}, lines, []string{""})
	merged, err := markdown.Parse(body).WithBlock(name, lines)
	if err != nil {
		merged, _ = markdown.Parse("").WithBlock(name, lines) // an empty text has nothing wrong with it
		merged += "\n" + strings.ReplaceAll(body, "<!-- "+name+":", "<!-- old "+name+":")
	}
	return merged
}

// name is what notices call the request's work.
func (q *Requests) name(r *record) string {
	if r.Task == "" && q.Settings.IsPerTask() {
		return "the plan"
	}
	return cmp.Or(r.Task, r.Branch)
}
