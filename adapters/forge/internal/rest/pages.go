package rest

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"kelix/loop/fault"
)

// MostPages ends the reading of a server that always has one more.
const MostPages = 1000

// Page reads a list with one call.
func Page[Item any](ctx context.Context, c Client, path string) ([]Item, error) {
	var items []Item
	err := c.Get(ctx, path, &items)
	if err == nil && items == nil {
		err = c.Unreadable(path)
	}
	return items, err
}

// List reads every page of a list.
func List[Item any](ctx context.Context, c Client, path string) ([]Item, error) {
	return ListIn(ctx, c, path, func(page []Item) []Item { return page })
}

// ListIn reads every page of a list that comes inside an object.
func ListIn[Reply, Item any](ctx context.Context, c Client, path string, itemsOf func(Reply) []Item) ([]Item, error) {
	var all []Item
	path, first, _ := strings.Cut(path, "?")
	for page, query := 1, first; page <= MostPages; page++ {
		var reply Reply
		header, err := c.exchange(ctx, http.MethodGet, path+"?"+query, nil, &reply)
		if err != nil {
			return nil, err
		}
		items := itemsOf(reply)
		if items == nil {
			return nil, c.Unreadable(path)
		}
		all = append(all, items...)
		// Some of Gitea's lists give a total and no link.
		total, _ := strconv.Atoi(header.Get("X-Total-Count"))
		if query = nextQuery(header); query == "" && (len(items) == 0 || len(all) >= total) {
			return all, nil
		} else if query == "" {
			query = first + "&page=" + strconv.Itoa(page+1)
		}
	}
	return nil, fault.New(fault.Later, "the list "+path+" on "+c.host()+" has no end", tryLater)
}

// nextQuery takes only the query from the link to the next page. Its host may be any: a
// server behind a proxy often gives a name of its own.
func nextQuery(header http.Header) string {
	for link := range strings.SplitSeq(strings.Join(header.Values("Link"), ","), "<") {
		target, parameters, _ := strings.Cut(link, ">")
		if address, err := url.Parse(target); err == nil && strings.Contains(parameters, `rel="next"`) {
			return address.Query().Encode()
		}
	}
	return ""
}
