package web

import (
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strings"

	"kelix/loop/fault"
	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/loop/steer"
	"kelix/planning"
)

// actionRequest is what a button sends.
type actionRequest struct {
	Task     string `json:"task"`
	Change   string `json:"change"`   // the held one that the page showed
	Commit   string `json:"commit"`   // or the landed one
	Revision string `json:"revision"` // of the question or the proposal that it showed
	Text     string `json:"text"`
}

type actionResult struct {
	Message string `json:"message"`
}

type action struct {
	name      string
	ownerOnly bool
	run       func(*project.Project, actionRequest) (message string, err error)
}

var actions = []action{
	{"approve", true, approve}, {"reject", true, reject}, {"answer", true, answer},
	{"retry", false, retry}, {"stop", false, stop}, {"resume", false, resume},
}

func (d *Dashboard) serveAction(w http.ResponseWriter, r *http.Request) {
	const largestOrder = 64 << 10
	i := slices.IndexFunc(actions, func(a action) bool { return a.name == r.PathValue("name") })
	kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")) // "" if it is malformed
	var o actionRequest
	switch err := json.NewDecoder(http.MaxBytesReader(w, r.Body, largestOrder)).Decode(&o); {
	case i < 0:
		http.NotFound(w, r)
	case kind != "application/json": // which no HTML form can send
		reply(w, http.StatusUnsupportedMediaType, &problem{Cause: "an action takes application/json"})
	case err != nil:
		reply(w, http.StatusBadRequest, &problem{Cause: "cannot read the request: " + err.Error()})
	case actions[i].ownerOnly && d.parts.ForAgent:
		reply(w, http.StatusForbidden, &problem{
			Cause: fmt.Sprintf("only the owner can %s, and KELIX_ROLE says that an agent started this dashboard", actions[i].name),
			Hint:  "run kelix serve from your own shell",
		})
	default:
		d.perform(w, actions[i], o)
	}
}

func (d *Dashboard) perform(w http.ResponseWriter, a action, o actionRequest) {
	p, err := d.parts.Open()
	if err != nil {
		d.replyError(w, err)
		return
	}
	o.Text = strings.TrimSpace(o.Text)
	message, err := a.run(p, o)
	for _, state := range d.states {
		state.expire()
	}
	if err != nil {
		d.replyError(w, err)
		return
	}
	reply(w, http.StatusOK, actionResult{message})
}

func findTask(status overview.Status, id string) (task overview.TaskStatus, found bool) {
	if i := slices.IndexFunc(status.Tasks, func(task overview.TaskStatus) bool { return task.ID == id }); i >= 0 {
		return status.Tasks[i], true
	}
	return task, false
}

func noSuchTask(id string) error {
	return fault.New(fault.Setup, fmt.Sprintf("the backlog has no task %q", id), "")
}

func currentTask(p *project.Project, id string) (overview.TaskStatus, error) {
	status, err := overview.StatusOf(p)
	task, found := findTask(status, id)
	if err == nil && !found {
		err = noSuchTask(id)
	}
	return task, err
}

// requireShown refuses a button of a page that is out of date. The project
// checks the ID again as it decides, but takes none to mean any, and so the
// button of a proposal would release the change that has come of it since.
func requireShown(p *project.Project, o actionRequest) error {
	switch task, err := currentTask(p, o.Task); {
	case err != nil:
		return err
	case o.Commit != "" && task.Commit != o.Commit:
		return fault.New(fault.Owner, task.ID+" no longer stands at the commit that was shown", "open it again")
	case task.Change == o.Change:
		return nil
	case o.Change == "":
		return fault.New(fault.Owner, task.ID+" is held as a change that the page did not show", "open its diff")
	default:
		return fault.New(fault.Owner, fmt.Sprintf("%s is no longer held as change %s, the one that was shown", task.ID, planning.OneLine(o.Change, 40)), "open it again")
	}
}

func approve(p *project.Project, o actionRequest) (string, error) {
	if o.Revision != "" && o.Change == "" {
		ids, err := steer.ApproveAt(p, []string{o.Task}, []string{o.Revision})
		return fmt.Sprintf("Approved %s.", planning.List(ids)), err
	}
	if err := requireShown(p, o); err != nil {
		return "", err
	}
	names, err := steer.Approve(p, []string{o.Task}, o.Change)
	if err == nil && len(names) == 0 {
		err = fault.New(fault.Owner, o.Task+" does not wait for approval", "")
	}
	return fmt.Sprintf("Approved %s.", planning.List(names)), err
}

func reject(p *project.Project, o actionRequest) (string, error) {
	if o.Change == "" && o.Commit == "" || o.Text == "" {
		return "", fault.New(fault.Setup, "reject needs the held change's ID or the landed commit, and your reason", "")
	}
	if err := requireShown(p, o); err != nil {
		return "", err
	}
	id, err := steer.Reject(p, o.Task, o.Text, o.Change)
	return fmt.Sprintf("Sent %s back.", id), err
}

func answer(p *project.Project, o actionRequest) (string, error) {
	if o.Text == "" {
		return "", fault.New(fault.Setup, "the answer is empty", "")
	}
	id, err := steer.AnswerAt(p, o.Task, o.Revision, o.Text)
	return fmt.Sprintf("Answered %s.", id), err
}

func retry(p *project.Project, o actionRequest) (string, error) {
	task, err := currentTask(p, o.Task)
	if err != nil {
		return "", err
	}
	// Reopen would also cancel the receipt of a task that has landed since the page was drawn.
	if task.State != planning.Blocked && task.State != planning.Reverted {
		return "", fault.New(fault.Owner, fmt.Sprintf("%s is %s, so there is nothing to retry", task.ID, task.State), "")
	}
	_, err = steer.Reopen(p, []string{task.ID})
	return fmt.Sprintf("Reopened %s.", task.ID), err
}

func stop(p *project.Project, _ actionRequest) (string, error) {
	running, err := steer.Stop(p)
	if running {
		return "The run stops after its current iteration.", err
	}
	return "No run will do any work until you resume.", err
}

func resume(p *project.Project, _ actionRequest) (string, error) {
	return "Runs may go on.", steer.Resume(p)
}
