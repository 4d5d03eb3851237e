package standin

import (
	"fmt"
	"slices"

	"kelix/internal/forge"
)

func (f *Forge) locked(do func() error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.takeInPushes(); err != nil {
		return err
	}
	return do()
}

func (f *Forge) onRequest(number int, do func(*request) error) error {
	return f.locked(func() error {
		if r := f.request(number); r != nil {
			return do(r)
		}
		return fmt.Errorf("there is no request %d", number)
	})
}

// Requests returns all that there have been, oldest first.
func (f *Forge) Requests() (requests []forge.Request, err error) {
	err = f.locked(func() error {
		for _, r := range f.requests {
			requests = append(requests, r.Request)
		}
		return nil
	})
	return requests, err
}

// Comments returns the plain comments on a request, oldest first.
func (f *Forge) Comments(number int) (comments []forge.Comment, err error) {
	err = f.onRequest(number, func(r *request) error {
		for _, c := range r.comments {
			comments = append(comments, forge.Comment{ID: fmt.Sprint(c.id), Author: c.author, Text: c.text})
		}
		return nil
	})
	return comments, err
}

// Fork clones the repository into dir, and returns the fork's name: login/shop.
func (f *Forge) Fork(login, dir string) (name string, err error) {
	name = login + "/shop"
	return name, f.locked(func() error {
		f.repos = append(f.repos, &repository{id: len(f.repos) + 1, name: name, dir: dir})
		_, err := git("", "clone", "--quiet", "--bare", f.Dir, dir)
		return err
	})
}

// OpenRequest opens one from Repo or a fork, with the Branch, Base, Title and Body.
func (f *Forge) OpenRequest(by, from string, wanted forge.Request) (number int, err error) {
	err = f.locked(func() error {
		r, err := f.open(by, f.repository(from), wanted)
		if err == nil {
			number = r.Number
		}
		return err
	})
	return number, err
}

// Comment writes a plain comment on a request.
func (f *Forge) Comment(number int, by, text string) error {
	return f.onRequest(number, func(r *request) error {
		f.addComment(r, by, text)
		return nil
	})
}

func (f *Forge) addComment(r *request, by, text string) *comment {
	c := &comment{id: f.newID(), author: by, text: text}
	r.comments, r.changed = append(r.comments, c), c.id
	return c
}

// Line is a review's comment on a line.
type Line struct {
	File   string
	Number int
	Text   string
}

// Review submits a review. Its verdict may be "".
func (f *Forge) Review(number int, by string, verdict forge.Verdict, text string, lines ...Line) error {
	return f.onRequest(number, func(r *request) error {
		v := &review{comment: comment{id: f.newID(), author: by, text: text}, verdict: verdict}
		for _, line := range lines {
			v.lines = append(v.lines, &comment{id: f.newID(), author: by, text: line.Text, file: line.File, line: line.Number})
		}
		r.reviews, r.changed = append(r.reviews, v), f.newID()
		return nil
	})
}

// Dismiss dismisses all of a person's reviews. On GitLab, that resolves their threads.
func (f *Forge) Dismiss(number int, author string) error {
	return f.onRequest(number, func(r *request) error {
		for _, v := range r.reviews {
			v.isDismissed = v.isDismissed || v.author == author
		}
		return nil
	})
}

// SetJob gives a CI job's result for the commit that a request is at now.
func (f *Forge) SetJob(number int, name string, state forge.JobState, output string) error {
	return f.onRequest(number, func(r *request) error {
		f.jobs = append(f.jobs, &job{id: f.newID(), commit: r.Head, name: name, state: state, output: output})
		return nil
	})
}

// latestJobs returns the last result of each job on a commit.
func (f *Forge) latestJobs(commit string) []*job {
	return filter(f.jobs, func(j *job) bool {
		return j.commit == commit && !slices.ContainsFunc(f.jobs, func(later *job) bool { return later.commit == commit && later.name == j.name && later.id > j.id })
	})
}

// Edit gives a request another title and body.
func (f *Forge) Edit(number int, title, body string) error {
	return f.onRequest(number, func(r *request) error {
		r.Title, r.Body, r.changed = title, body, f.newID()
		return nil
	})
}

// SetDraft makes a request a draft, or ready.
func (f *Forge) SetDraft(number int, isDraft bool) error {
	return f.onRequest(number, func(r *request) error {
		r.IsDraft = isDraft
		return nil
	})
}

// Close closes a request without a merge.
func (f *Forge) Close(number int) error { return f.move(number, forge.Open, forge.Closed) }

// Reopen opens a closed request again.
func (f *Forge) Reopen(number int) error { return f.move(number, forge.Closed, forge.Open) }

func (f *Forge) move(number int, from, to forge.RequestState) error {
	return f.onRequest(number, func(r *request) error {
		if r.State != from {
			return fmt.Errorf("request %d is %s", number, r.State)
		}
		r.State, r.changed = to, f.newID()
		return nil
	})
}

// Merge merges as the owner, whatever the rules say, and closes the issues that the body or
// a commit says it closes. The message is the new commit's, and by default the title.
func (f *Forge) Merge(number int, method Method, message string) error {
	return f.onRequest(number, func(r *request) error { return f.merge(r, method, message) })
}

// DelayMergeability makes the next few calls that depend on a request's mergeability find it unknown.
func (f *Forge) DelayMergeability(number, calls int) error {
	return f.onRequest(number, func(r *request) error {
		r.unknownFor = calls
		return nil
	})
}

// SetWriter gives a login the right to push, or takes it away.
func (f *Forge) SetWriter(login string, canWrite bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.writers[login] = canWrite
}
