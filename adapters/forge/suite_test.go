package forge

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"kelix/internal/forge"
	"kelix/internal/forge/standin"
	"kelix/loop/fault"
)

// suite is what every forge must pass. The servers have pages of two items.
var suite = map[string]func(*world){
	"requests": testRequests, "forks": testForks, "comments": testComments, "jobs": testJobs, "merge": testMerge, "issues": testIssues, "rights": testRights,
}

func runSuite(t *testing.T, newWorld func(*testing.T) *world) {
	for name, test := range suite {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newWorld(t))
		})
	}
}

func TestSuite(t *testing.T) {
	t.Parallel()
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			runSuite(t, func(t *testing.T) *world {
				w, f := newStandin(t, kind)
				f.SetPageSize(2)
				return w
			})
		})
	}
}

func (w *world) fails(err, want error) {
	w.Helper()
	if !errors.Is(err, want) {
		w.Fatalf("got %v, want %v", err, want)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func testRequests(w *world) {
	const branch, body = "kelix/T1+a#b&é", "first\n\n/close\n<!-- mark -->"
	c, ctx, t := w.connect(w.settings.Repo), w.Context(), w.T
	w.fails(errorOf(c.LatestRequest(ctx, "main", branch)), forge.ErrNotFound)
	w.fails(errorOf(c.Request(ctx, 99)), forge.ErrNotFound)

	w.git("push", "-q", w.gitURL(w.settings.Repo), "main:refs/heads/release/1")
	want := forge.Request{Branch: branch, Base: "main", Head: w.push(w.settings.Repo, branch, "a", "a"), Title: "T1: a", Body: body, State: forge.Open}
	first := must(c.Create(ctx, want))(t)
	want.Number, want.URL = first.Number, first.URL
	equal(t, first, want)
	equal(t, strings.HasPrefix(first.URL, w.settings.URL+"/"+w.settings.Repo+"/"), true)
	equal(t, must(c.Create(ctx, forge.Request{Branch: branch, Base: "main", Title: "again"}))(t), want)

	other := must(c.Create(ctx, forge.Request{Branch: branch, Base: "release/1", Title: strings.Repeat("é", 300)}))(t)
	equal(t, other.Title, strings.Repeat("é", 249)+"…")
	equal(t, must(c.LatestRequest(ctx, "release/1", branch))(t), other)
	second, third := w.offer(c, "commits", "b"), w.offer(c, "kelix/T3", "c")
	equal(t, must(c.OpenRequests(ctx, "main"))(t), []forge.Request{want, second, third})
	equal(t, must(c.LatestRequest(ctx, "main", "commits"))(t), second)

	w.ok(w.makeDraft(first.Number))
	want.Title, want.Body, want.IsDraft = "T1: b", strings.Repeat("x", c.LongestBody()), true
	w.ok(c.Update(ctx, want))
	equal(t, must(c.Request(ctx, first.Number))(t) == want, true)

	// A branch has one request after another.
	w.ok(w.Close(first.Number))
	equal(t, must(c.LatestRequest(ctx, "main", branch))(t).State, forge.Closed)
	again := must(c.Create(ctx, forge.Request{Branch: branch, Base: "main", Title: "again"}))(t)
	equal(t, must(c.LatestRequest(ctx, "main", branch))(t), again)
	w.ok(w.Close(other.Number))
	w.ok(w.Merge(again.Number, standin.Squash, "Accepted"))
	again.State = forge.Merged
	equal(t, must(c.Request(ctx, again.Number))(t), again)
	equal(t, must(c.OpenRequests(ctx, "main"))(t), []forge.Request{second, third})
	equal(t, must(c.LatestRequest(ctx, "main", branch))(t), again)
}

func testForks(w *world) {
	ctx, t := w.Context(), w.T
	ours, theirs := must(w.fork(standin.Bot))(t), must(w.fork(standin.Stranger))(t)
	direct, forked := w.connect(w.settings.Repo), w.connect(ours)
	equal(t, direct.FetchURL, "")
	w.git("fetch", "-q", forked.FetchURL, "main")

	wanted := forge.Request{Branch: "kelix/T1", Base: "main", Title: "T1"}
	w.push(theirs, wanted.Branch, "a", "theirs")
	strangers := must(w.OpenRequest(standin.Stranger, theirs, wanted))(t)
	for _, c := range []Connection{direct, forked} {
		equal(t, len(must(c.OpenRequests(ctx, "main"))(t)), 0)
		w.fails(errorOf(c.LatestRequest(ctx, "main", wanted.Branch)), forge.ErrNotFound)
		w.fails(errorOf(c.Request(ctx, strangers)), forge.ErrNotFound)
		w.fails(c.Update(ctx, forge.Request{Number: strangers, Title: "overwritten"}), forge.ErrNotFound)
	}
	for repo, c := range map[string]Connection{w.settings.Repo: direct, ours: forked} {
		head := w.push(repo, wanted.Branch, "a", repo)
		r := must(c.Create(ctx, wanted))(t)
		equal(t, r.Head, head)
		equal(t, must(c.Create(ctx, wanted))(t), r)
		equal(t, must(c.OpenRequests(ctx, "main"))(t), []forge.Request{r})
		equal(t, must(c.LatestRequest(ctx, "main", wanted.Branch))(t), r)
		w.ok(w.SetJob(r.Number, "test", forge.Passed, ""))
		equal(t, len(must(c.Jobs(ctx, head))(t)), 1)
	}
}

func testComments(w *world) {
	c, ctx, t := w.connect(w.settings.Repo), w.Context(), w.T
	r := w.offer(c, "kelix/T1", "a.txt")
	said := func() (all []forge.Comment) {
		ids := map[string]bool{"": true}
		for _, one := range must(c.Comments(ctx, r.Number))(t) {
			equal(t, ids[one.ID], false)
			ids[one.ID], one.ID = true, ""
			// On GitLab a verdict is apart from the words that come with it.
			if last := len(all) - 1; one.Text != "" || last < 0 || all[last].Author != one.Author || all[last].Verdict != one.Verdict {
				all = append(all, one)
			}
		}
		return all
	}
	equal(t, said(), nil)
	w.ok(w.Comment(r.Number, standin.Stranger, "/kelix paint it"))
	w.ok(c.AddComment(ctx, r.Number, "/close\nis only text"))
	w.ok(w.Comment(r.Number, standin.Mate, "third"))
	plain := []forge.Comment{{Author: standin.Stranger, Text: "/kelix paint it"}, {Author: standin.Bot, Text: "/close\nis only text"}, {Author: standin.Mate, Text: "third"}}
	equal(t, said(), plain)

	w.ok(w.Review(r.Number, standin.Stranger, "", "a thought"))
	w.ok(w.Review(r.Number, standin.Owner, forge.Approves, ""))
	w.ok(w.Review(r.Number, standin.Mate, forge.WantsChanges, "lopsided", standin.Line{File: "a.txt", Number: 2, Text: "in pennies"}))
	standing := slices.Concat(plain, []forge.Comment{{Author: standin.Stranger, Text: "a thought"}, {Author: standin.Owner, Verdict: forge.Approves}})
	equal(t, said(), append(slices.Clone(standing),
		forge.Comment{Author: standin.Mate, Text: "lopsided", Verdict: forge.WantsChanges},
		forge.Comment{Author: standin.Mate, Text: "in pennies", Verdict: forge.WantsChanges, File: "a.txt", Line: 2}))
	w.ok(w.Review(r.Number, standin.Mate, forge.WantsChanges, "and too long"))
	equal(t, slices.ContainsFunc(said(), func(one forge.Comment) bool { return one.Text == "in pennies" }), true)
	w.ok(w.Dismiss(r.Number, standin.Mate))
	equal(t, slices.DeleteFunc(said(), func(one forge.Comment) bool { return one.Text == "outdated" }), standing)

	for login, want := range map[string]bool{standin.Owner: true, standin.Bot: true, standin.Mate: true, standin.Stranger: false, "nobody[bot]": false, "": false} {
		equal(t, fmt.Sprint(login, must(c.CanWrite(ctx, login))(t)), fmt.Sprint(login, want))
	}
}

func testJobs(w *world) {
	c, ctx, t := w.connect(w.settings.Repo), w.Context(), w.T
	r := w.offer(c, "kelix/T1", "a")
	equal(t, len(must(c.Jobs(ctx, r.Head))(t)), 0)
	want := map[string]forge.JobState{"build": forge.Passed, "ci/lint": forge.Failed, "docs": forge.Skipped, "e2e": forge.Pending, "fuzz": forge.Cancelled, "test": forge.Failed}
	w.ok(w.SetJob(r.Number, "build", forge.Failed, "the first try"))
	for name, state := range want {
		w.ok(w.SetJob(r.Number, name, state, "output of "+name))
	}
	got := map[string]forge.JobState{}
	for _, job := range must(c.Jobs(ctx, r.Head))(t) {
		if got[job.Name] += job.State; job.State == forge.Failed {
			equal(t, must(c.JobOutput(ctx, job))(t), "output of "+job.Name)
		}
	}
	equal(t, got, want)
	equal(t, len(must(c.Jobs(ctx, w.push(w.settings.Repo, r.Branch, "a", "mended")))(t)), 0)
}

// mergeWhenKnown waits while the forge works out whether the request can be merged.
func (w *world) mergeWhenKnown(c Connection, r forge.Request) error {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		if err := c.Merge(w.Context(), r); !errors.Is(err, forge.ErrNotKnownYet) || time.Now().After(deadline) {
			return err
		}
	}
}

func testMerge(w *world) {
	c, ctx, t := w.connect(w.settings.Repo), w.Context(), w.T
	r, conflicting := w.offer(c, "kelix/T1", "a"), w.offer(c, "kelix/T2", "a")
	w.ok(w.Protect(standin.Rules{Branch: "main", RequiredJobs: []string{"test"}, Approvals: 1, Methods: []standin.Method{standin.Rebase}}))
	w.fails(w.mergeWhenKnown(c, r), forge.ErrForbidden)
	w.ok(w.SetJob(r.Number, "test", forge.Passed, ""))
	w.fails(w.mergeWhenKnown(c, r), forge.ErrForbidden)
	w.ok(w.Review(r.Number, standin.Mate, forge.Approves, ""))
	stale := r
	stale.Head = conflicting.Head
	w.fails(w.mergeWhenKnown(c, stale), forge.ErrForbidden)
	equal(t, must(c.Request(ctx, r.Number))(t).State, forge.Open)

	w.ok(w.mergeWhenKnown(c, r))
	w.ok(c.Merge(ctx, r))
	equal(t, must(c.Request(ctx, r.Number))(t).State, forge.Merged)
	w.git("fetch", "-q", w.gitURL(w.settings.Repo), "main")
	equal(t, w.git("log", "--format=%s", "FETCH_HEAD"), "write a\nstart")

	w.ok(w.SetJob(conflicting.Number, "test", forge.Passed, ""))
	w.ok(w.Review(conflicting.Number, standin.Mate, forge.Approves, ""))
	if err := c.Merge(ctx, conflicting); !errors.Is(err, forge.ErrNotKnownYet) {
		w.fails(err, forge.ErrForbidden)
	}
	w.ok(w.makeDraft(conflicting.Number))
	w.fails(c.Merge(ctx, conflicting), forge.ErrForbidden)
}

func testIssues(w *world) {
	const label = "for kelix"
	c, ctx, t := w.connect(w.settings.Repo), w.Context(), w.T
	w.offer(c, "kelix/T1", "a")
	var numbers []int
	for i := range 5 {
		numbers = append(numbers, must(w.openIssue(standin.Stranger, fmt.Sprint("issue ", i), "text"))(t))
	}
	equal(t, len(must(c.LabelledIssues(ctx, label))(t)), 0)
	for _, number := range numbers[:4] {
		w.ok(w.Label(number, standin.Mate, label))
	}
	w.ok(w.Label(numbers[4], standin.Mate, "other"))
	w.ok(w.CloseIssue(numbers[3]))
	issues := must(c.LabelledIssues(ctx, label))(t)
	equal(t, len(issues), 3)
	for i, issue := range issues {
		equal(t, issue, forge.Issue{Number: numbers[i], URL: issue.URL, Author: standin.Stranger, Title: fmt.Sprint("issue ", i), Body: "text", Version: issue.Version})
		equal(t, strings.HasSuffix(issue.URL, fmt.Sprint("/issues/", issue.Number)), true)
	}
	equal(t, must(c.LabelledIssues(ctx, label))(t), issues)

	for i, edit := range [][2]string{{"another title", "text"}, {"issue 1", "another text"}} {
		equal(t, must(c.Labelling(ctx, numbers[i], label))(t), forge.Labelling{By: standin.Mate})
		w.ok(w.EditIssue(numbers[i], edit[0], edit[1]))
		w.ok(w.Label(numbers[i], standin.Mate, "later")) // which must not hide the edit
		equal(t, must(c.Labelling(ctx, numbers[i], label))(t), forge.Labelling{By: standin.Mate, IsEditedSince: true})
		equal(t, must(c.LabelledIssues(ctx, label))(t)[i].Version == issues[i].Version, false)
		w.ok(w.Unlabel(numbers[i], standin.Mate, label))
		w.ok(w.Label(numbers[i], standin.Owner, label))
		w.ok(w.Label(numbers[i], standin.Mate, "other"))
		equal(t, must(c.Labelling(ctx, numbers[i], label))(t), forge.Labelling{By: standin.Owner})
	}
}

func (w *world) tryRights(c Connection) (details []string, failure error) {
	settings := w.settings
	settings.Label = "kelix"
	c.TryRights(w.Context(), settings, "main", func(detail string, err error) {
		if failure = err; err == nil {
			details = append(details, detail)
		}
	})
	return details, failure
}

func testRights(w *world) {
	ctx, t, c := w.Context(), w.T, w.connect(w.settings.Repo)
	equal(t, len(must(w.tryRights(c))(t)), 4)
	equal(t, len(must(c.OpenRequests(ctx, "main"))(t)), 0)
	err := errorOf(w.tryRights(w.connect(must(w.fork(standin.Stranger))(t))))
	equal(t, fault.Is(err, fault.Setup) && strings.Contains(err.Error(), "cannot push to stranger/"), true)

	w.settings.Repo += "-missing"
	missing := w.connect(w.settings.Repo)
	for _, err := range []error{errorOf(missing.OpenRequests(ctx, "main")), errorOf(missing.LatestRequest(ctx, "main", "a")), errorOf(missing.Request(ctx, 1))} {
		equal(t, fault.Is(err, fault.Setup), true)
	}
}
