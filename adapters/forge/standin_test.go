package forge

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"kelix/internal/forge"
	"kelix/internal/forge/standin"
	"kelix/loop/config"
	"kelix/loop/fault"
)

// These tests need what only a stand-in can be made to do.

func onStandins(t *testing.T, kinds []string, test func(*world, *standin.Forge)) {
	t.Parallel()
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(newStandin(t, kind))
		})
	}
}

func TestQueue(t *testing.T) { onStandins(t, []string{"github", "gitlab"}, testQueue) }

func testQueue(w *world, f *standin.Forge) {
	c, ctx := w.connect(standin.Repo), w.Context()
	r := w.offer(c, "kelix/T1", "a")
	w.ok(f.Protect(standin.Rules{HasQueue: true, Approvals: 1}))
	w.ok(f.DelayMergeability(r.Number, 1))
	w.fails(c.Merge(ctx, r), forge.ErrNotKnownYet)
	w.fails(c.Merge(ctx, r), forge.ErrForbidden)
	w.ok(f.Review(r.Number, standin.Mate, forge.Approves, ""))
	w.ok(c.Merge(ctx, r))
	writes := f.Calls().Writes
	w.ok(c.Merge(ctx, r))
	equal(w, f.IsQueued(r.Number) && f.Calls().Writes == writes, true)
}

// reads calls each method that only reads.
func reads(w *world, c Connection, r forge.Request) []error {
	ctx := w.Context()
	return []error{
		errorOf(c.OpenRequests(ctx, "main")), errorOf(c.LatestRequest(ctx, "main", r.Branch)), errorOf(c.Request(ctx, r.Number)), errorOf(c.Comments(ctx, r.Number)),
		errorOf(c.Jobs(ctx, r.Head)), errorOf(c.CanWrite(ctx, standin.Mate)), errorOf(c.LabelledIssues(ctx, "kelix")), errorOf(c.Labelling(ctx, 2, "kelix")),
	}
}

func TestOutages(t *testing.T) {
	onStandins(t, kinds, func(w *world, f *standin.Forge) {
		c, ctx := w.connect(standin.Repo), w.Context()
		r := w.offer(c, "kelix/T1", "a")
		for outage, want := range map[standin.Outage]fault.Kind{standin.Down: fault.Later, standin.Limited: fault.Later, standin.Unauthorized: fault.Setup} {
			f.SetOutage(outage)
			for i, err := range append(reads(w, c, r), errorOf(c.Create(ctx, r)), c.Update(ctx, r), c.Merge(ctx, r), c.AddComment(ctx, r.Number, "a")) {
				if !fault.Is(err, want) {
					w.Errorf("outage %d, call %d: %v", outage, i, err)
				}
			}
		}
		f.SetOutage(standin.LosesReplies)
		equal(w, fault.Is(c.AddComment(ctx, r.Number, "once"), fault.Later), true)
		equal(w, len(must(f.Comments(r.Number))(w.T)), 1)
		f.SetOutage(standin.Up)
		f.SetWriter(standin.Bot, false)
		w.fails(c.Merge(ctx, r), forge.ErrForbidden)
	})
}

func TestCallsDoNotGrowWithWhatIsClosed(t *testing.T) {
	onStandins(t, kinds, func(w *world, f *standin.Forge) {
		f.SetPageSize(2)
		r := w.offer(w.connect(standin.Repo), "kelix/T1", "a")
		w.ok(f.Label(f.OpenIssue(standin.Mate, "open", ""), standin.Mate, "kelix"))
		count := func() int {
			w.ok(f.Close(r.Number))
			before, c := f.Calls().Reads, w.connect(standin.Repo)
			for _, err := range reads(w, c, r) {
				w.ok(err)
			}
			equal(w, must(c.LatestRequest(w.Context(), "main", r.Branch))(w.T).Number, r.Number)
			return f.Calls().Reads - before
		}
		first := count()
		for range 7 {
			issue := f.OpenIssue(standin.Mate, "closed", "")
			w.ok(f.Label(issue, standin.Mate, "kelix"))
			w.ok(f.CloseIssue(issue))
			r.Number = must(f.OpenRequest(standin.Bot, standin.Repo, r))(w.T)
			equal(w, count(), first)
		}
	})
}

func TestUnreadableListIsAnError(t *testing.T) {
	t.Parallel()
	for _, reply := range []string{"<html>Sign in</html>", "", "null", `{"message": "ok"}`, `[{"number": 1, "iid": 1`, "[{}]", "[1]"} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/shop") {
				fmt.Fprint(w, `{"id": 1, "full_name": "own/shop"}`)
			} else {
				fmt.Fprint(w, reply)
			}
		}))
		for _, kind := range kinds {
			c := must(Open(config.Forge{Kind: kind, URL: server.URL, Repo: standin.Repo}, ""))(t)
			for _, err := range []error{errorOf(c.OpenRequests(t.Context(), "main")), errorOf(c.LatestRequest(t.Context(), "main", "a"))} {
				if !fault.Is(err, fault.Setup) {
					t.Errorf("%s, for %q: %v", kind, reply, err)
				}
			}
		}
		server.Close()
	}
}

func TestFetchURLHasNoToken(t *testing.T) {
	t.Parallel()
	c := must(Open(config.Forge{Repo: "acme/shop"}, "https://"+standin.Token+"@github.com/me/shop"))(t)
	equal(t, c.FetchURL, "https://github.com/acme/shop.git")
}
