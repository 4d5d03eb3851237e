package rest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"kelix/loop/fault"
)

const token = "a-token-for-tests"

func serve(t *testing.T, handler http.HandlerFunc) Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return Client{Root: server.URL, Token: token, TokenSource: "TEST"}
}

func TestRefusals(t *testing.T) {
	now := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	soon, late := fmt.Sprint(now.Unix()), fmt.Sprint(now.Unix()+600)
	for _, c := range []struct {
		status  int
		headers []string
		message string
		kind    fault.Kind
		tries   int32
	}{
		{429, []string{"Retry-After", "0"}, "", fault.Later, mostTries},
		{429, []string{"Retry-After", now.Format(http.TimeFormat)}, "", fault.Later, mostTries},
		{429, []string{"Retry-After", "60"}, "", fault.Later, 1},
		{429, []string{"RateLimit-Reset", soon}, "", fault.Later, mostTries},
		{429, nil, "", fault.Later, 1},
		{403, []string{"X-RateLimit-Remaining", "0", "X-RateLimit-Reset", soon}, "", fault.Later, mostTries},
		{403, []string{"X-RateLimit-Remaining", "0", "X-RateLimit-Reset", late}, "", fault.Later, 1},
		{403, []string{"X-RateLimit-Remaining", "9", "X-RateLimit-Reset", soon}, "a secondary rate limit", fault.Later, 1},
		{503, []string{"Retry-After", "0"}, "", fault.Later, 1},
		{403, nil, "not with " + token, fault.Setup, 1},
		{401, nil, "", fault.Setup, 1},
		{422, nil, "", fault.Owner, 1},
	} {
		var tries atomic.Int32
		err := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			tries.Add(1)
			for pair := range slices.Chunk(append(c.headers, "Date", now.Format(http.TimeFormat)), 2) {
				w.Header().Set(pair[0], pair[1])
			}
			http.Error(w, fmt.Sprintf(`{"message": %q}`, c.message), c.status)
		}).Send(t.Context(), http.MethodPost, "/a", "body", nil)
		if !fault.Is(err, c.kind) || tries.Load() != c.tries || strings.Contains(err.Error(), token) {
			t.Errorf("%+v: %d tries, %v", c, tries.Load(), err)
		}
	}
}

func TestTokenStaysOnItsServer(t *testing.T) {
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/log" || strings.Contains(fmt.Sprint(r.Header), token) {
			t.Errorf("the other server got %s with %v", r.URL, r.Header)
		}
		fmt.Fprint(w, strings.Repeat("x", 1<<20)+"the end")
	})
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.RequestURI() {
		case "/log", "/away":
			http.Redirect(w, r, other.Root+r.URL.Path, http.StatusFound)
		case "/renamed":
			http.Redirect(w, r, "/list?after=a%2Cb", http.StatusMovedPermanently)
		case "/list?size=1":
			w.Header().Set("Link", fmt.Sprintf(`<%s/x?page=9>; rel="last", <%[1]s/x?after=a,b>; rel="next"`, other.Root))
			fmt.Fprint(w, "[1]")
		case "/list?after=a%2Cb":
			fmt.Fprint(w, "[2]")
		}
	})
	if got, err := List[int](t.Context(), c, "/list?size=1"); err != nil || !slices.Equal(got, []int{1, 2}) {
		t.Errorf("list: %v, %v", got, err)
	}
	if got, err := c.Tail(t.Context(), "/log"); err != nil || len(got) != 64<<10 || !strings.HasSuffix(got, "the end") {
		t.Errorf("log: %d bytes, %v", len(got), err)
	}
	if _, err := Page[int](t.Context(), c, "/renamed"); err != nil {
		t.Error(err)
	}
	// A write that is redirected as a read would seem to succeed.
	for _, err := range []error{c.Get(t.Context(), "/away", nil), c.Send(t.Context(), http.MethodPost, "/renamed", "body", nil)} {
		if !fault.Is(err, fault.Setup) {
			t.Errorf("got %v", err)
		}
	}
}
