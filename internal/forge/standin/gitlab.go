package standin

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"kelix/internal/forge"
)

// gitlab answers as GitLab does to a developer's token. Its replies have only the fields that kelix reads.
type gitlab struct{ *Forge }

func (g gitlab) routes(mux *http.ServeMux) {
	handle(mux, "/api/v4", map[string]func(call){
		"GET /user":               func(c call) { c.reply(http.StatusOK, g.user(Bot)) },
		"GET /users":              func(c call) { c.reply(http.StatusOK, []object{g.user(c.query("username"))}) },
		"GET /projects/{project}": g.getProject,
		"GET /projects/{project}/members/all/{id}": g.getMember,
		"POST /projects/{project}/merge_requests":  g.createRequest,
		"GET /projects/{project}/jobs/{id}/trace":  g.getLog,

		"GET /projects/{project}/repository/commits/{commit}/statuses": g.listStatuses,
	})
	handle(mux, "/api/v4/projects/1", map[string]func(call){
		"GET /merge_requests":                             g.listRequests,
		"GET /merge_requests/{number}":                    g.withRequest(g.getRequest),
		"PUT /merge_requests/{number}":                    g.withRequest(g.editRequest),
		"PUT /merge_requests/{number}/merge":              g.withRequest(g.mergeRequest),
		"GET /merge_requests/{number}/discussions":        g.withRequest(g.listDiscussions),
		"GET /merge_requests/{number}/reviewers":          g.withRequest(g.listReviewers),
		"POST /merge_requests/{number}/notes":             g.withRequest(g.createNote),
		"GET /merge_trains/merge_requests/{number}":       g.withRequest(g.getTrainCar),
		"POST /merge_trains/merge_requests/{number}":      g.withRequest(g.mergeRequest),
		"GET /repository/commits/{commit}/merge_requests": g.listRequestsOfCommit,
		"GET /repository/commits/{commit}":                g.getMergedResult,
		"GET /issues":                                     g.listIssues,
		"GET /issues/{number}/resource_label_events":      g.withIssue(g.listLabelEvents),
		"GET /issues/{number}/notes":                      g.withIssue(g.listIssueNotes),
	})
}

func (g gitlab) user(login string) object {
	return object{"id": g.userID(login), "username": cmp.Or(login, "ghost")}
}

func (g gitlab) project(c call) *repository {
	return find(g.repos, func(r *repository) bool { return r.name == c.PathValue("project") || r.id == c.number("project") })
}

func (g gitlab) getProject(c call) {
	if r := g.project(c); r != nil {
		c.reply(http.StatusOK, object{"id": r.id, "merge_trains_enabled": g.rules.HasQueue})
	} else {
		c.notFound()
	}
}

func (g gitlab) getMember(c call) {
	r, id := g.project(c), c.number("id")
	if r != nil && id >= 1 && id <= len(g.users) && (r.name == Repo && g.writers[g.users[id-1]] || strings.HasPrefix(r.name, g.users[id-1]+"/")) {
		c.reply(http.StatusOK, object{"access_level": 30})
	} else {
		c.notFound()
	}
}

func (gitlab) state(r *request) string {
	return map[forge.RequestState]string{forge.Open: "opened", forge.Merged: "merged", forge.Closed: "closed"}[r.State]
}

func (g gitlab) requestObject(r *request) object {
	return object{
		"iid": r.Number, "web_url": r.URL, "title": r.titleWith("Draft: "), "description": r.Body, "state": g.state(r), "sha": r.Head,
		"source_branch": r.Branch, "target_branch": r.Base, "source_project_id": r.source.id, "target_project_id": 1, "squash_on_merge": g.allows(Squash),
	}
}

// mergedResult stands for the merge of a head with its base, on which the pipelines run.
const mergedResult = "merged-"

func (g gitlab) getRequest(c call, r *request) {
	reply := g.requestObject(r)
	reply["detailed_merge_status"] = map[obstacle]string{
		none: "mergeable", notOpen: "not_open", notKnown: "checking", isDraft: "draft_status", hasConflict: "conflict", lacksJobs: "ci_must_pass", lacksApprovals: "not_approved",
	}[g.obstacleTo(r)]
	if jobs := g.latestJobs(r.Head); len(jobs) > 0 {
		status := "success"
		for _, state := range []forge.JobState{forge.Cancelled, forge.Failed, forge.Pending} {
			if j := find(jobs, func(j *job) bool { return j.state == state }); j != nil {
				status = g.status(j)
			}
		}
		reply["head_pipeline"] = object{"project_id": 1, "sha": mergedResult + r.Head, "ref": fmt.Sprintf("refs/merge-requests/%d/merge", r.Number), "status": status}
	}
	c.reply(http.StatusOK, reply)
}

func (gitlab) getMergedResult(c call) {
	c.reply(http.StatusOK, object{"parent_ids": []string{"base", strings.TrimPrefix(c.PathValue("commit"), mergedResult)}})
}

// listRequests has no filter by the source's project, as older servers have none.
func (g gitlab) listRequests(c call) {
	requests := filter(g.requests, func(r *request) bool {
		return slices.Contains([]string{"all", g.state(r)}, c.query("state")) && r.Base == c.query("target_branch") && r.Branch == cmp.Or(c.query("source_branch"), r.Branch)
	})
	if c.query("sort") != "asc" {
		slices.Reverse(requests)
	}
	c.reply(http.StatusOK, each(page(g.Forge, c, requests), g.requestObject))
}

func (g gitlab) listRequestsOfCommit(c call) {
	c.reply(http.StatusOK, each(filter(g.requests, func(r *request) bool { return r.Head == c.PathValue("commit") }), g.requestObject))
}

// runCommands knows one of GitLab's quick actions, and like GitLab leaves them all out of the text.
func runCommands(r *request, text string) string {
	commands := regexp.MustCompile(`(?m)^/(close|merge|approve)\b.*$`)
	if slices.Contains(commands.FindAllString(text, -1), "/close") {
		r.State = forge.Closed
	}
	return commands.ReplaceAllString(text, "")
}

func (g gitlab) createRequest(c call) {
	var body struct {
		Branch             string `json:"source_branch"`
		Base               string `json:"target_branch"`
		Target             int    `json:"target_project_id"`
		Title, Description string
	}
	if !c.read(&body) {
		return
	} else if body.Target != 1 {
		c.refuse(http.StatusBadRequest, "target_project_id is missing")
		return
	}
	title, isDraft := strings.CutPrefix(body.Title, "Draft: ")
	switch r, err := g.open(Bot, g.project(c), forge.Request{Branch: body.Branch, Base: body.Base, Title: title, IsDraft: isDraft}); {
	case errors.Is(err, errDuplicate):
		c.reply(http.StatusConflict, object{"message": []string{"Another open merge request already exists for this source branch"}})
	case err != nil:
		c.refuse(http.StatusBadRequest, err.Error())
	default:
		r.Body = runCommands(r, body.Description)
		c.reply(http.StatusCreated, g.requestObject(r))
	}
}

func (g gitlab) editRequest(c call, r *request) {
	var body struct{ Title, Description string }
	if c.read(&body) {
		r.Title, r.IsDraft = strings.CutPrefix(body.Title, "Draft: ")
		r.Body, r.changed = runCommands(r, body.Description), g.newID()
		c.reply(http.StatusOK, g.requestObject(r))
	}
}

func (g gitlab) mergeRequest(c call, r *request) {
	var body struct {
		SHA    string
		Squash bool
	}
	if !c.read(&body) {
		return
	}
	method := MergeCommit
	if body.Squash {
		method = Squash
	} else if !g.allows(MergeCommit) {
		method = Rebase
	}
	switch {
	case !g.writers[Bot]:
		c.refuse(http.StatusUnauthorized, "401 Unauthorized")
	case body.SHA != "" && body.SHA != r.Head:
		c.refuse(http.StatusConflict, "SHA does not match HEAD of source branch")
	case g.obstacleTo(r) != none, r.isQueued:
		c.refuse(http.StatusMethodNotAllowed, "405 Method Not Allowed")
	case c.Method == http.MethodPost:
		r.isQueued = true
		c.reply(http.StatusCreated, []object{{"status": "idle"}})
	case g.merge(r, method, "") != nil:
		c.refuse(http.StatusUnprocessableEntity, "Branch cannot be merged")
	default:
		c.reply(http.StatusOK, g.requestObject(r))
	}
}

func (gitlab) getTrainCar(c call, r *request) {
	if r.isQueued {
		c.reply(http.StatusOK, object{"status": "idle"})
	} else {
		c.notFound()
	}
}

func (g gitlab) note(c *comment, isSystem bool) object {
	return object{"id": c.id, "author": g.user(c.author), "body": c.text, "system": isSystem, "created_at": timeOf(c.id)}
}

func (g gitlab) createNote(c call, r *request) {
	var body struct{ Body string }
	if c.read(&body) {
		c.reply(http.StatusCreated, g.note(g.addComment(r, Bot, runCommands(r, body.Body)), false))
	}
}

// listDiscussions makes of a review a note, a system note with its verdict, and a thread for each line.
func (g gitlab) listDiscussions(c call, r *request) {
	const systemIDs = 1_000_000
	alone := func(note object) object { return object{"individual_note": true, "notes": []object{note}} }
	all := []object{alone(g.note(&comment{id: r.id, author: Owner, text: "requested review from @mate"}, true))}
	for _, one := range r.comments {
		all = append(all, alone(g.note(one, false)))
	}
	for _, v := range r.reviews {
		if v.text != "" && !v.isDismissed {
			all = append(all, alone(g.note(&v.comment, false)))
		}
		if v.verdict != "" {
			verdict := g.note(&v.comment, true)
			verdict["id"], verdict["body"] = systemIDs+v.id, map[forge.Verdict]string{forge.Approves: "approved this merge request", forge.WantsChanges: "requested changes"}[v.verdict]
			all = append(all, alone(verdict))
		}
		for _, one := range v.lines {
			note := g.note(one, false)
			note["resolvable"], note["resolved"], note["position"] = true, v.isDismissed, object{"new_path": one.file, "new_line": one.line, "old_line": nil}
			all = append(all, object{"individual_note": false, "notes": []object{note}})
		}
	}
	c.reply(http.StatusOK, page(g.Forge, c, all))
}

func (g gitlab) listReviewers(c call, r *request) {
	reviewers, seen := []object{}, map[string]bool{}
	for _, v := range r.reviews {
		state := "reviewed"
		if standing := find(r.verdicts(), func(other *review) bool { return other.author == v.author }); standing != nil {
			state = map[forge.Verdict]string{forge.Approves: "approved", forge.WantsChanges: "requested_changes"}[standing.verdict]
		}
		if !seen[v.author] {
			reviewers, seen[v.author] = append(reviewers, object{"user": g.user(v.author), "state": state, "created_at": timeOf(v.id)}), true
		}
	}
	c.reply(http.StatusOK, page(g.Forge, c, reviewers))
}

// status makes a job that counts neither way one that failed, and was allowed to.
func (gitlab) status(j *job) string {
	return map[forge.JobState]string{forge.Pending: "running", forge.Passed: "success", forge.Failed: "failed", forge.Skipped: "failed", forge.Cancelled: "canceled"}[j.state]
}

func (g gitlab) listStatuses(c call) {
	jobs := filter(g.jobs, func(j *job) bool { return mergedResult+j.commit == c.PathValue("commit") })
	c.reply(http.StatusOK, each(page(g.Forge, c, jobs), func(j *job) object {
		return object{"id": j.id, "name": j.name, "status": g.status(j), "allow_failure": j.state == forge.Skipped, "description": nil, "target_url": nil}
	}))
}

func (g gitlab) getLog(c call) {
	if j := find(g.jobs, func(j *job) bool { return strconv.Itoa(j.id) == c.PathValue("id") }); j != nil {
		fmt.Fprint(c.w, "section_start:1735689600:step_script\r\x1b[0K\x1b[31;1m"+j.output+"\x1b[0;m\n")
	} else {
		c.notFound()
	}
}

func (g gitlab) listIssues(c call) {
	c.reply(http.StatusOK, each(page(g.Forge, c, g.openIssues(c.query("labels"))), func(i *issue) object {
		return object{
			"iid": i.number, "web_url": fmt.Sprintf("%s/%s/-/issues/%d", g.URL, Repo, i.number), "author": g.user(i.author), "title": i.title, "description": i.body,
			"labels": i.labels, "updated_at": timeOf(i.changed()),
		}
	}))
}

func (g gitlab) listLabelEvents(c call, i *issue) {
	c.reply(http.StatusOK, each(page(g.Forge, c, filter(i.events, func(e event) bool { return e.label != "" })), func(e event) object {
		return object{"user": g.user(e.by), "action": map[eventKind]string{labelled: "add", unlabelled: "remove"}[e.kind], "label": object{"name": e.label}, "created_at": timeOf(e.id)}
	}))
}

func (g gitlab) listIssueNotes(c call, i *issue) {
	c.reply(http.StatusOK, each(page(g.Forge, c, filter(i.events, func(e event) bool { return e.label == "" })), func(e event) object {
		return g.note(&comment{id: e.id, author: e.by, text: map[eventKind]string{retitled: "changed title from **a** to **b**", rewritten: "changed the description"}[e.kind]}, true)
	}))
}
