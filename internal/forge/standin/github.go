package standin

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"kelix/internal/forge"
)

// github answers as GitHub Enterprise Server does to an administrator's token, whose merges pass over the rules.
// Its replies have only the fields that kelix reads.
type github struct{ *Forge }

func (g github) routes(mux *http.ServeMux) {
	handle(mux, "/api", map[string]func(call){"GET /v3/repos/{owner}/{name}": g.getRepository, "POST /graphql": g.graphQL})
	handle(mux, "/api/v3/repos/"+Repo, map[string]func(call){
		"GET /pulls":                            g.listPulls,
		"POST /pulls":                           g.createPull,
		"GET /pulls/{number}":                   g.withRequest(g.getPull),
		"PATCH /pulls/{number}":                 g.withRequest(g.editPull),
		"PUT /pulls/{number}/merge":             g.withRequest(g.mergePull),
		"GET /pulls/{number}/reviews":           g.withRequest(g.listReviews),
		"GET /pulls/{number}/comments":          g.withRequest(g.listLines),
		"GET /issues/{number}/comments":         g.withRequest(func(c call, r *request) { c.reply(http.StatusOK, each(page(g.Forge, c, r.comments), g.comment)) }),
		"POST /issues/{number}/comments":        g.withRequest(g.createComment),
		"GET /rules/branches/{branch}":          g.listRules,
		"GET /commits/{commit}/status":          g.listStatuses,
		"GET /commits/{commit}/check-runs":      g.listChecks,
		"GET /actions/runs":                     g.listRuns,
		"GET /actions/jobs/{id}/logs":           g.getLog,
		"GET /collaborators/{login}/permission": g.getPermission,
		"GET /issues":                           g.listIssues,
		"GET /issues/{number}/events":           g.withIssue(g.listEvents),
	})
}

func (github) user(login string) object { return object{"login": cmp.Or(login, "ghost")} }

func (g github) getRepository(c call) {
	r := g.repository(c.PathValue("owner") + "/" + c.PathValue("name"))
	if r == nil {
		c.notFound()
		return
	}
	c.reply(http.StatusOK, object{
		"id": r.id, "full_name": r.name, "permissions": object{"pull": true, "push": g.canPush(r)}, "allow_merge_commit": true, "allow_squash_merge": g.allows(Squash), "allow_rebase_merge": true,
	})
}

// listRules has those limits on the methods that getRepository does not show.
func (g github) listRules(c call) {
	methods := filter([]Method{Squash, Rebase, MergeCommit}, func(m Method) bool { return m == Squash || g.allows(m) })
	c.reply(http.StatusOK, []object{{"type": "deletion"}, {"type": "pull_request", "parameters": object{"allowed_merge_methods": methods}}})
}

func (github) pull(r *request) object {
	pull := object{
		"number": r.Number, "node_id": fmt.Sprint("PR_", r.Number), "html_url": r.URL, "title": r.Title, "body": r.Body, "state": openOrClosed(r), "draft": r.IsDraft, "merged_at": nil,
		"head": object{"ref": r.Branch, "sha": r.Head, "repo": object{"id": r.source.id}}, "base": object{"ref": r.Base, "repo": object{"id": 1}},
	}
	if r.State == forge.Merged {
		pull["merged_at"] = timeOf(r.changed)
	}
	return pull
}

func (g github) getPull(c call, r *request) {
	pull := g.pull(r)
	pull["mergeable_state"] = map[obstacle]string{
		none: "clean", notOpen: "unknown", notKnown: "unknown", isDraft: "draft", hasConflict: "dirty", lacksJobs: "blocked", lacksApprovals: "blocked",
	}[g.obstacleTo(r)]
	c.reply(http.StatusOK, pull)
}

func (g github) listPulls(c call) {
	source, branch := g.splitHead(c.query("head"))
	pulls := filter(g.requests, func(r *request) bool {
		return slices.Contains([]string{"all", openOrClosed(r)}, c.query("state")) && r.Base == c.query("base") && (branch == "" || r.source == source && r.Branch == branch)
	})
	if c.query("direction") != "asc" {
		slices.Reverse(pulls)
	}
	c.reply(http.StatusOK, each(page(g.Forge, c, pulls), g.pull))
}

func (g github) createPull(c call) {
	var body struct{ Head, Base, Title, Body string }
	if !c.read(&body) {
		return
	}
	source, branch := g.splitHead(body.Head)
	if r, err := g.open(Bot, source, forge.Request{Branch: branch, Base: body.Base, Title: body.Title, Body: body.Body}); err != nil {
		c.reply(http.StatusUnprocessableEntity, object{"message": "Validation Failed", "errors": []object{{"resource": "PullRequest", "code": "custom", "message": err.Error()}}})
	} else {
		c.reply(http.StatusCreated, g.pull(r))
	}
}

func (g github) editPull(c call, r *request) {
	var body struct{ Title, Body string }
	if c.read(&body) {
		r.Title, r.Body, r.changed = body.Title, body.Body, g.newID()
		c.reply(http.StatusOK, g.pull(r))
	}
}

func (g github) mergePull(c call, r *request) {
	var body struct {
		Method Method `json:"merge_method"`
		SHA    string
	}
	switch {
	case !c.read(&body):
	case !g.writers[Bot]:
		c.notFound()
	case body.SHA != "" && body.SHA != r.Head:
		c.refuse(http.StatusConflict, "Head branch was modified")
	case !g.allows(body.Method), g.merge(r, body.Method, "") != nil:
		c.refuse(http.StatusMethodNotAllowed, "Pull Request is not mergeable")
	default:
		c.reply(http.StatusOK, object{"merged": true})
	}
}

func (g github) graphQL(c call) {
	var body struct {
		Query     string
		Variables struct {
			Number   int
			ID, Head string
		}
	}
	if !c.read(&body) {
		return
	}
	item, err := object{}, error(nil)
	switch r, i := g.request(body.Variables.Number), g.issue(body.Variables.Number); {
	case strings.Contains(body.Query, "enqueuePullRequest"):
		r = find(g.requests, func(r *request) bool { return fmt.Sprint("PR_", r.Number) == body.Variables.ID })
		if r == nil || !g.rules.HasQueue || r.Head != body.Variables.Head || r.isQueued || g.obstacleTo(r) != none {
			err = errors.New("the pull request cannot be queued")
		} else {
			r.isQueued = true
		}
	case r != nil:
		item = object{"isMergeQueueEnabled": g.rules.HasQueue, "isInMergeQueue": r.isQueued}
	case i != nil:
		for _, e := range filter(i.events, func(e event) bool { return e.kind == rewritten }) {
			item["lastEditedAt"] = timeOf(e.id)
		}
	default:
		err = errors.New("nothing has that number")
	}
	if err != nil {
		c.reply(http.StatusOK, object{"errors": []object{{"type": "UNPROCESSABLE", "message": err.Error()}}})
	} else {
		c.reply(http.StatusOK, object{"data": object{"repository": object{"item": item}}})
	}
}

func (g github) comment(c *comment) object {
	return object{"id": c.id, "user": g.user(c.author), "body": c.text, "created_at": timeOf(c.id)}
}

func (g github) createComment(c call, r *request) {
	var body struct{ Body string }
	if c.read(&body) {
		c.reply(http.StatusCreated, g.comment(g.addComment(r, Bot, body.Body)))
	}
}

func (g github) listReviews(c call, r *request) {
	c.reply(http.StatusOK, each(page(g.Forge, c, r.reviews), func(v *review) object {
		state := map[forge.Verdict]string{forge.Approves: "APPROVED", forge.WantsChanges: "CHANGES_REQUESTED", "": "COMMENTED"}[v.verdict]
		if v.isDismissed {
			state = "DISMISSED"
		}
		return object{"id": v.id, "user": g.user(v.author), "body": v.text, "state": state, "submitted_at": timeOf(v.id)}
	}))
}

func (g github) listLines(c call, r *request) {
	lines := []object{}
	for _, v := range r.reviews {
		for _, one := range v.lines {
			line := g.comment(one)
			line["pull_request_review_id"], line["path"], line["line"], line["original_line"] = v.id, one.file, one.line, one.line
			lines = append(lines, line)
		}
	}
	c.reply(http.StatusOK, page(g.Forge, c, lines))
}

// isStatus makes a job with a name such as ci/lint a commit status. Any other is a job of Actions.
func isStatus(j *job) bool { return strings.Contains(j.name, "/") }

func (g github) listStatuses(c call) {
	c.reply(http.StatusOK, object{"statuses": each(page(g.Forge, c, filter(g.latestJobs(c.PathValue("commit")), isStatus)), func(j *job) object {
		state := map[forge.JobState]string{forge.Passed: "success", forge.Failed: "failure"}[j.state]
		return object{"id": j.id, "context": j.name, "description": j.output, "state": cmp.Or(state, "pending"), "target_url": nil}
	})})
}

func conclusionOf(j *job) any {
	return map[forge.JobState]any{forge.Passed: "success", forge.Failed: "failure", forge.Skipped: "skipped", forge.Cancelled: "cancelled"}[j.state]
}

// actionsJobs are each a run of a workflow, and those of one name are runs of the same.
func (g github) actionsJobs(c call, commit string) []*job {
	return page(g.Forge, c, filter(g.jobs, func(j *job) bool { return j.commit == commit && !isStatus(j) }))
}

func (g github) listChecks(c call) {
	c.reply(http.StatusOK, object{"check_runs": each(g.actionsJobs(c, c.PathValue("commit")), func(j *job) object {
		return object{
			"id": j.id, "name": j.name, "conclusion": conclusionOf(j), "html_url": g.URL, "output": object{"title": nil, "summary": nil, "text": nil},
			"app": object{"slug": "github-actions"}, "check_suite": object{"id": j.id},
		}
	})})
}

func (g github) listRuns(c call) {
	c.reply(http.StatusOK, object{"workflow_runs": each(g.actionsJobs(c, c.query("head_sha")), func(j *job) object {
		first := find(g.jobs, func(other *job) bool { return other.name == j.name })
		return object{"id": j.id, "name": "CI", "event": "pull_request", "conclusion": conclusionOf(j), "html_url": g.URL, "workflow_id": first.id, "check_suite_id": j.id}
	})})
}

func (g github) getLog(c call) {
	if j := find(g.jobs, func(j *job) bool { return j.id == c.number("id") }); j != nil {
		http.Redirect(c.w, c.Request, g.storeLog("2025-01-01T00:00:00.0000000Z "+j.output+"\n"), http.StatusFound)
	} else {
		c.notFound()
	}
}

func (g github) getPermission(c call) {
	if !g.writers[Bot] {
		c.refuse(http.StatusForbidden, "Must have push access to view collaborator permission.")
		return
	}
	c.reply(http.StatusOK, object{"permission": map[bool]string{true: "write", false: "read"}[g.writers[c.PathValue("login")]]})
}

// listIssues has the open requests too, as if they had the label.
func (g github) listIssues(c call) {
	label := func(name string) object { return object{"name": name} }
	all := each(g.openIssues(c.query("labels")), func(i *issue) object {
		return object{
			"number": i.number, "html_url": fmt.Sprintf("%s/%s/issues/%d", g.URL, Repo, i.number), "user": g.user(i.author), "title": i.title, "body": i.body,
			"labels": each(i.labels, label), "updated_at": timeOf(i.changed()),
		}
	})
	if r := find(g.requests, func(r *request) bool { return r.State == forge.Open }); r != nil {
		all = append(all, object{"number": r.Number, "title": r.Title, "labels": []object{label(c.query("labels"))}, "pull_request": object{"html_url": r.URL}})
	}
	c.reply(http.StatusOK, page(g.Forge, c, all))
}

func (g github) listEvents(c call, i *issue) {
	c.reply(http.StatusOK, each(page(g.Forge, c, filter(i.events, func(e event) bool { return e.kind != rewritten })), func(e event) object {
		entry := object{"event": map[eventKind]string{labelled: "labeled", unlabelled: "unlabeled", retitled: "renamed"}[e.kind], "actor": g.user(e.by), "created_at": timeOf(e.id)}
		if e.label != "" {
			entry["label"] = object{"name": e.label}
		}
		return entry
	}))
}
