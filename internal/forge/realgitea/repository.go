package realgitea

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"kelix/internal/forge"
	"kelix/internal/forge/standin"
)

// Repository belongs to standin.Owner. Bot and Mate can write to it.
type Repository struct {
	*Server
	Name string // with its owner
}

// NewRepository makes an empty one, whose default branch is main.
func (s *Server) NewRepository() (Repository, error) {
	name := fmt.Sprint("shop", s.repositories.Add(1))
	r := Repository{s, standin.Owner + "/" + name}
	return r, errors.Join(
		s.Call(standin.Owner, http.MethodPost, "/user/repos", Object{"name": name, "default_branch": "main"}, nil),
		r.do(standin.Owner, http.MethodPut, Object{"permission": "write"}, "/collaborators/%s", standin.Bot),
		r.do(standin.Owner, http.MethodPut, Object{"permission": "write"}, "/collaborators/%s", standin.Mate),
	)
}

func (r Repository) do(by, method string, body Object, format string, values ...any) error {
	return r.Call(by, method, "/repos/"+r.Name+fmt.Sprintf(format, values...), body, nil)
}

func (r Repository) get(reply any, format string, values ...any) error {
	return r.Call(standin.Owner, http.MethodGet, "/repos/"+r.Name+fmt.Sprintf(format, values...), nil, reply)
}

// AwaitBranch waits until the server has taken in the push of a branch, to this repository or a fork.
func (r Repository) AwaitBranch(repo, branch string) error {
	return eventually(func() error {
		var state struct{ Empty bool }
		if err := r.Call(Admin, http.MethodGet, "/repos/"+repo, nil, &state); err != nil || state.Empty {
			return errors.Join(err, errors.New(repo+" is empty"))
		}
		return r.Call(Admin, http.MethodGet, "/repos/"+repo+"/branches/"+url.PathEscape(branch), nil, nil)
	})
}

// Fork returns the name of a new fork.
func (r Repository) Fork(login string) (string, error) {
	var fork struct {
		Name string `json:"full_name"`
	}
	err := r.Call(login, http.MethodPost, "/repos/"+r.Name+"/forks", Object{}, &fork)
	return fork.Name, err
}

// OpenRequest opens one from this repository or from the fork of its author.
func (r Repository) OpenRequest(by, from string, wanted forge.Request) (int, error) {
	if from != r.Name {
		wanted.Branch = by + ":" + wanted.Branch
	}
	var made struct{ Number int }
	err := r.Call(by, http.MethodPost, "/repos/"+r.Name+"/pulls", Object{"head": wanted.Branch, "base": wanted.Base, "title": wanted.Title, "body": wanted.Body}, &made)
	return made.Number, err
}

type pull struct {
	Title string
	Head  struct{ SHA string }
}

// Comment writes a plain comment.
func (r Repository) Comment(number int, by, text string) error {
	return r.do(by, http.MethodPost, Object{"body": text}, "/issues/%d/comments", number)
}

// Review submits a review. Its verdict may be "".
func (r Repository) Review(number int, by string, verdict forge.Verdict, text string, lines ...standin.Line) error {
	var comments []Object
	for _, line := range lines {
		comments = append(comments, Object{"path": line.File, "new_position": line.Number, "body": line.Text})
	}
	event := map[forge.Verdict]string{forge.Approves: "APPROVED", forge.WantsChanges: "REQUEST_CHANGES", "": "COMMENT"}[verdict]
	return r.do(by, http.MethodPost, Object{"event": event, "body": text, "comments": comments}, "/pulls/%d/reviews", number)
}

// Dismiss dismisses those of a person's reviews that are on the first page.
func (r Repository) Dismiss(number int, author string) error {
	var reviews []struct {
		ID   int
		User struct{ Login string }
	}
	err := r.get(&reviews, "/pulls/%d/reviews", number)
	for _, review := range reviews {
		if review.User.Login == author {
			err = errors.Join(err, r.do(standin.Owner, http.MethodPost, Object{"message": "outdated"}, "/pulls/%d/reviews/%d/dismissals", number, review.ID))
		}
	}
	return err
}

// SetJob gives a status to the commit that a request is at now.
func (r Repository) SetJob(number int, name string, state forge.JobState, output string) error {
	var p pull
	if err := r.get(&p, "/pulls/%d", number); err != nil {
		return err
	}
	if state == forge.Cancelled {
		output = "Has been cancelled"
	}
	word := map[forge.JobState]string{forge.Pending: "pending", forge.Passed: "success", forge.Failed: "failure", forge.Skipped: "skipped", forge.Cancelled: "failure"}[state]
	return r.do(standin.Owner, http.MethodPost, Object{"context": name, "state": word, "description": output}, "/statuses/%s", p.Head.SHA)
}

// MakeDraft puts the prefix of a draft before a request's title.
func (r Repository) MakeDraft(number int) error {
	var p pull
	if err := r.get(&p, "/pulls/%d", number); err != nil {
		return err
	}
	return r.do(standin.Owner, http.MethodPatch, Object{"title": "WIP: " + p.Title}, "/pulls/%d", number)
}

// Close closes a request without a merge.
func (r Repository) Close(number int) error {
	return r.do(standin.Owner, http.MethodPatch, Object{"state": "closed"}, "/issues/%d", number)
}

// Merge merges as the owner, once the server has found the request mergeable, and deletes its branch.
func (r Repository) Merge(number int, method standin.Method, message string) error {
	return eventually(func() error {
		return r.do(standin.Owner, http.MethodPost, Object{"Do": method, "MergeTitleField": message, "delete_branch_after_merge": true}, "/pulls/%d/merge", number)
	})
}

// Protect sets the rules. Only the owner may then push to the branch.
func (r Repository) Protect(rules standin.Rules) error {
	var err error
	if len(rules.Methods) > 0 {
		allowed := Object{"has_pull_requests": true, "allow_rebase_explicit": false, "allow_fast_forward_only_merge": false}
		for method, key := range map[standin.Method]string{standin.MergeCommit: "allow_merge_commits", standin.Squash: "allow_squash_merge", standin.Rebase: "allow_rebase"} {
			allowed[key] = slices.Contains(rules.Methods, method)
		}
		err = r.do(standin.Owner, http.MethodPatch, allowed, "")
	}
	return errors.Join(err, r.do(standin.Owner, http.MethodPost, Object{
		"rule_name": rules.Branch, "enable_push": true, "enable_push_whitelist": true, "push_whitelist_usernames": []string{standin.Owner},
		"enable_status_check": len(rules.RequiredJobs) > 0, "status_check_contexts": rules.RequiredJobs, "required_approvals": rules.Approvals,
	}, "/branch_protections"))
}

// OpenIssue opens an issue, and returns its number.
func (r Repository) OpenIssue(by, title, body string) (int, error) {
	var made struct{ Number int }
	err := r.Call(by, http.MethodPost, "/repos/"+r.Name+"/issues", Object{"title": title, "body": body}, &made)
	return made.Number, err
}

// labelID makes the label if it is new.
func (r Repository) labelID(name string) (int, error) {
	type label struct {
		ID   int
		Name string
	}
	var labels []label
	if err := r.get(&labels, "/labels"); err != nil {
		return 0, err
	}
	if i := slices.IndexFunc(labels, func(l label) bool { return l.Name == name }); i >= 0 {
		return labels[i].ID, nil
	}
	var made label
	err := r.Call(standin.Owner, http.MethodPost, "/repos/"+r.Name+"/labels", Object{"name": name, "color": "#00aabb"}, &made)
	return made.ID, err
}

// Label puts a label on an issue.
func (r Repository) Label(number int, by, label string) error {
	id, err := r.labelID(label)
	return errors.Join(err, r.do(by, http.MethodPost, Object{"labels": []int{id}}, "/issues/%d/labels", number))
}

// Unlabel takes a label off an issue.
func (r Repository) Unlabel(number int, by, label string) error {
	id, err := r.labelID(label)
	return errors.Join(err, r.do(by, http.MethodDelete, nil, "/issues/%d/labels/%d", number, id))
}

// EditIssue gives an issue a title and a body, in a later second than its last change: Gitea's times have no finer part.
func (r Repository) EditIssue(number int, title, body string) error {
	time.Sleep(time.Until(time.Now().Add(2 * time.Second).Truncate(time.Second)))
	return r.do(standin.Owner, http.MethodPatch, Object{"title": title, "body": body}, "/issues/%d", number)
}

// CloseIssue closes an issue.
func (r Repository) CloseIssue(number int) error { return r.Close(number) }
