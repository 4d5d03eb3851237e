package standin

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"kelix/internal/forge"
)

// gitea answers as Gitea 1.25 does to a token that can write but not administer, with its oddities.
type gitea struct{ *Forge }

func (g gitea) routes(mux *http.ServeMux) {
	handle(mux, "/api/v1", map[string]func(call){
		"GET /repos/{owner}/{name}": g.getRepository,
	})
	handle(mux, "/"+Repo, map[string]func(call){"GET /issues/{number}/content-history/list": g.withIssue(g.listEdits)})
	handle(mux, "/api/v1/repos/"+Repo, map[string]func(call){
		"GET /pulls":                                g.listPulls,
		"POST /pulls":                               g.createPull,
		"GET /pulls/{number}":                       g.withRequest(func(c call, r *request) { c.reply(http.StatusOK, g.pull(r)) }),
		"GET /pulls/{base}/{head...}":               g.findPull,
		"PATCH /pulls/{number}":                     g.withRequest(g.editPull),
		"POST /pulls/{number}/merge":                g.withRequest(g.mergePull),
		"GET /pulls/{number}/reviews":               g.withRequest(g.listReviews),
		"GET /pulls/{number}/reviews/{id}/comments": g.withRequest(g.listLines),
		"GET /issues/{number}/comments":             g.withRequest(func(c call, r *request) { c.reply(http.StatusOK, each(r.comments, g.comment)) }),
		"POST /issues/{number}/comments":            g.createComment,
		"GET /commits/{commit}/statuses":            g.listStatuses,
		"GET /collaborators/{login}/permission":     func(c call) { c.refuse(http.StatusForbidden, "Only admins can query all permissions") },
		"GET /teams":                                func(c call) { c.refuse(http.StatusMethodNotAllowed, "repo is not owned by an organization") },
		"GET /assignees":                            g.listAssignees,
		"GET /issues":                               g.listIssues,
		"GET /issues/{number}":                      g.withIssue(func(c call, i *issue) { c.reply(http.StatusOK, g.issueObject(i)) }),
		"GET /issues/{number}/timeline":             g.withIssue(g.listTimeline),
	})
}

func (g gitea) user(login string) object {
	if login == "" {
		return object{"id": -1, "login": "Ghost"}
	}
	return object{"id": g.userID(login), "login": login}
}

func (g gitea) getRepository(c call) {
	r := g.repository(c.PathValue("owner") + "/" + c.PathValue("name"))
	if r == nil {
		c.notFound()
		return
	}
	c.reply(http.StatusOK, object{
		"id": r.id, "full_name": r.name, "has_issues": true, "has_pull_requests": true, "permissions": object{"pull": true, "push": g.canPush(r)},
		"default_merge_style": "merge", "allow_merge_commits": g.allows(MergeCommit), "allow_squash_merge": g.allows(Squash), "allow_rebase": g.allows(Rebase),
	})
}

func (f *Forge) canPush(r *repository) bool {
	return r.name == Repo && f.writers[Bot] || strings.HasPrefix(r.name, Bot+"/")
}

func openOrClosed(r *request) string {
	if r.State == forge.Open {
		return "open"
	}
	return "closed"
}

func (r *request) titleWith(draftPrefix string) string {
	if r.IsDraft {
		return draftPrefix + r.Title
	}
	return r.Title
}

func (g gitea) pull(r *request) object {
	return object{
		"number": r.Number, "html_url": r.URL, "title": r.titleWith("WIP: "), "body": r.Body, "state": openOrClosed(r), "merged": r.State == forge.Merged, "draft": r.IsDraft,
		"head": object{"label": r.Branch, "sha": r.Head, "repo_id": r.source.id}, "base": object{"label": r.Base, "repo_id": 1},
	}
}

func (g gitea) listPulls(c call) {
	pulls := filter(g.requests, func(r *request) bool {
		return openOrClosed(r) == cmp.Or(c.query("state"), "open") && r.Base == cmp.Or(c.query("base_branch"), r.Base)
	})
	if c.query("sort") == "recentupdate" {
		slices.SortFunc(pulls, func(a, b *request) int { return b.changed - a.changed })
	}
	c.reply(http.StatusOK, each(page(g.Forge, c, pulls), g.pull))
}

// findPull gives the oldest.
func (g gitea) findPull(c call) {
	if r := find(g.requests, func(r *request) bool {
		return r.Base == c.PathValue("base") && r.source.name+":"+r.Branch == c.PathValue("head")
	}); r != nil {
		c.reply(http.StatusOK, g.pull(r))
	} else {
		c.notFound()
	}
}

// splitHead reads "branch" or "owner:branch".
func (f *Forge) splitHead(head string) (*repository, string) {
	if owner, branch, ok := strings.Cut(head, ":"); ok {
		return f.repository(owner + "/shop"), branch
	}
	return f.repos[0], head
}

func (g gitea) createPull(c call) {
	var body struct{ Head, Base, Title, Body string }
	if !c.read(&body) {
		return
	}
	if body.Head == "" {
		c.refuse(http.StatusUnprocessableEntity, "[Head]: Required")
		return
	}
	source, branch := g.splitHead(body.Head)
	title, isDraft := strings.CutPrefix(body.Title, "WIP: ")
	switch r, err := g.open(Bot, source, forge.Request{Branch: branch, Base: body.Base, Title: title, Body: body.Body, IsDraft: isDraft}); {
	case errors.Is(err, errDuplicate):
		c.refuse(http.StatusConflict, "pull request already exists for these targets")
	case err != nil:
		c.notFound()
	default:
		c.reply(http.StatusCreated, g.pull(r))
	}
}

func (g gitea) editPull(c call, r *request) {
	var body struct{ Title, Body string }
	if c.read(&body) {
		r.Title, r.IsDraft = strings.CutPrefix(body.Title, "WIP: ")
		r.Body, r.changed = body.Body, g.newID()
		c.reply(http.StatusCreated, g.pull(r))
	}
}

func (g gitea) mergePull(c call, r *request) {
	var body struct {
		Do   Method
		Head string `json:"head_commit_id"`
	}
	if !c.read(&body) {
		return
	}
	message, isRefused := map[obstacle]string{
		notOpen: "", notKnown: "Please try again later", hasConflict: "Please try again later", isDraft: "Work in progress PRs cannot be merged",
		lacksJobs: "Not all required status checks successful", lacksApprovals: "Does not have enough approvals",
	}[g.obstacleTo(r)]
	switch {
	case !g.writers[Bot]:
		c.refuse(http.StatusMethodNotAllowed, "User not allowed to merge PR")
	case isRefused:
		c.refuse(http.StatusMethodNotAllowed, message)
	case !g.allows(body.Do):
		c.refuse(http.StatusMethodNotAllowed, "Invalid merge style")
	case body.Head != "" && body.Head != r.Head:
		c.refuse(http.StatusConflict, "head out of date")
	case g.merge(r, body.Do, "") != nil:
		c.refuse(http.StatusConflict, "merge conflict")
	}
}

func (g gitea) comment(c *comment) object {
	return object{"id": c.id, "user": g.user(c.author), "body": c.text, "path": c.file, "position": c.line, "created_at": timeOf(c.id)}
}

func (g gitea) createComment(c call) {
	var body struct{ Body string }
	switch r := g.request(c.number("number")); {
	case !c.read(&body):
	case body.Body == "":
		c.refuse(http.StatusUnprocessableEntity, "[Body]: Required")
	case r == nil:
		c.notFound()
	default:
		c.reply(http.StatusCreated, g.comment(g.addComment(r, Bot, body.Body)))
	}
}

// listReviews gives a total and no link.
func (g gitea) listReviews(c call, r *request) {
	reviews := page(g.Forge, c, r.reviews)
	c.w.Header().Del("Link")
	c.w.Header().Set("X-Total-Count", strconv.Itoa(len(r.reviews)))
	c.reply(http.StatusOK, each(reviews, func(v *review) object {
		isReplaced := v.verdict != "" && !slices.Contains(r.verdicts(), v)
		return object{
			"id": v.id, "user": g.user(v.author), "body": v.text, "dismissed": v.isDismissed || isReplaced, "comments_count": len(v.lines), "submitted_at": timeOf(v.id),
			"state": map[forge.Verdict]string{forge.Approves: "APPROVED", forge.WantsChanges: "REQUEST_CHANGES", "": "COMMENT"}[v.verdict],
		}
	}))
}

func (g gitea) listLines(c call, r *request) {
	if v := find(r.reviews, func(v *review) bool { return v.id == c.number("id") }); v != nil {
		c.reply(http.StatusOK, each(v.lines, g.comment))
	} else {
		c.notFound()
	}
}

func (g gitea) listStatuses(c call) {
	jobs := filter(g.jobs, func(j *job) bool { return j.commit == c.PathValue("commit") })
	c.reply(http.StatusOK, each(page(g.Forge, c, jobs), func(j *job) object {
		status := object{"id": j.id, "context": j.name, "description": j.output, "status": map[forge.JobState]string{
			forge.Pending: "pending", forge.Passed: "success", forge.Failed: "failure", forge.Skipped: "skipped", forge.Cancelled: "failure",
		}[j.state]}
		if j.state == forge.Cancelled {
			status["description"] = "Has been cancelled"
		}
		return status
	}))
}

func (g gitea) listAssignees(c call) {
	c.reply(http.StatusOK, each(filter(slices.Sorted(maps.Keys(g.writers)), func(login string) bool { return g.writers[login] }), g.user))
}

func (g gitea) issueObject(i *issue) object {
	return object{
		"number": i.number, "html_url": fmt.Sprintf("%s/%s/issues/%d", g.URL, Repo, i.number), "user": g.user(i.author), "title": i.title, "body": i.body,
		"labels": each(i.labels, func(name string) object { return object{"name": name} }), "updated_at": timeOf(i.changed()),
	}
}

// listIssues ignores a label that was never used.
func (g gitea) listIssues(c call) {
	label := c.query("labels")
	if !slices.ContainsFunc(g.issues, func(i *issue) bool {
		return slices.ContainsFunc(i.events, func(e event) bool { return e.label == label })
	}) {
		label = ""
	}
	issues := g.openIssues(label)
	slices.Reverse(issues)
	c.reply(http.StatusOK, each(page(g.Forge, c, issues), g.issueObject))
}

// listTimeline has no link, no edit of the body, and null past its end.
func (g gitea) listTimeline(c call, i *issue) {
	events := page(g.Forge, c, filter(i.events, func(e event) bool { return e.kind != rewritten }))
	c.w.Header().Del("Link")
	if len(events) == 0 {
		c.reply(http.StatusOK, nil)
		return
	}
	c.reply(http.StatusOK, each(events, func(e event) object {
		entry := object{"type": "label", "body": "", "user": g.user(e.by), "label": object{"name": e.label}, "created_at": timeOf(e.id), "updated_at": timeOf(e.id)}
		switch e.kind {
		case labelled:
			entry["body"] = "1"
		case retitled:
			entry["type"], entry["label"] = "change_title", nil
		default:
		}
		return entry
	}))
}

// listEdits is no part of the API, but a menu of the issue's page.
func (g gitea) listEdits(c call, i *issue) {
	c.reply(http.StatusOK, object{"results": each(filter(i.events, func(e event) bool { return e.kind == rewritten }), func(e event) object {
		return object{"name": fmt.Sprintf(`edited <relative-time datetime="%s"></relative-time>`, timeOf(e.id))}
	})})
}
