package forge

import (
	"context"
	"slices"

	"kelix/internal/forge"
	"kelix/loop/fault"
	"kelix/markdown"
)

// Request is a pull request.
type Request struct {
	Branch, Base, Title string
	Body                []string
}

// bodyIn returns a description with kelix's part renewed, and the rest as people wrote it.
func (r Request) bodyIn(description string) (string, error) {
	body, err := markdown.Parse(description).WithBlock("kelix", slices.Concat([]string{""}, r.Body, []string{""}))
	if err != nil {
		return "", fault.New(fault.Owner, "the request's description, "+err.Error(), "mend it on the forge, then try again")
	}
	return body, nil
}

// Offer opens a request, or updates kelix's part of the one that is open. It
// returns the request's address.
func (c Connection) Offer(ctx context.Context, r Request) (url string, isNew bool, err error) {
	open, err := c.OpenRequests(ctx, r.Base)
	if err != nil {
		return "", false, err
	}
	request := forge.Request{Branch: r.Branch, Base: r.Base}
	if i := slices.IndexFunc(open, func(o forge.Request) bool { return o.Branch == r.Branch }); i >= 0 {
		request = open[i]
	}
	request.Title = r.Title
	if request.Body, err = r.bodyIn(request.Body); err != nil {
		return "", false, err
	}
	if request.Number != 0 {
		return request.URL, false, c.Update(ctx, request)
	}
	request, err = c.Create(ctx, request)
	return request.URL, true, err
}
