package web

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/loop/site"
	"kelix/loop/steer"
	"kelix/planning"
)

// taskDetail is a task at one moment, with the diff and the output of one attempt.
type taskDetail struct {
	Task     *overview.TaskStatus `json:"task"` // null for what only the journal knows, such as a planner's run
	Notes    string               `json:"notes"`
	Proof    *planning.Proof      `json:"evidence"` // of its landed or held work, if that is graded
	Attempts []attempt            `json:"attempts"`
	Shown    int                  `json:"shown"` // an index into Attempts, or -1
	Outputs  []stepOutput         `json:"outputs"`
	Change   string               `json:"change"` // set if Patch is the change that waits for approval
	Patch    string               `json:"patch"`
	Remark   string               `json:"remark"` // why Patch is missing or cut
}

type stepOutput struct {
	Label  string `json:"label"`
	Failed bool   `json:"failed"`
	Text   string `json:"text"`
}

func (d *Dashboard) serveTask(w http.ResponseWriter, r *http.Request) {
	p, err := d.parts.Open()
	var found taskDetail
	if err == nil {
		found, err = d.detailOf(p, r.FormValue("id"), r.FormValue("began"))
	}
	if err != nil {
		replyError(w, err)
		return
	}
	reply(w, http.StatusOK, found)
}

// detailOf shows the attempt that began at a time, or else the executor's last.
func (d *Dashboard) detailOf(p *project.Project, id, began string) (taskDetail, error) {
	logged, err := overview.Log(p, "")
	if err != nil {
		return taskDetail{}, err
	}
	logged = slices.DeleteFunc(logged, func(a overview.LoggedAttempt) bool { return a.Task != id })
	latest := len(logged) - 1
	for i, a := range logged {
		if a.Role == "" {
			latest = i
		}
	}
	found := taskDetail{Attempts: attemptsOf(logged), Shown: latest, Outputs: []stepOutput{}}
	if err := found.describe(p, id); err != nil {
		return found, err
	}
	if i := slices.IndexFunc(logged, func(a overview.LoggedAttempt) bool { return a.Time.Format(time.RFC3339Nano) == began }); i >= 0 {
		found.Shown = i
	}
	var shown overview.LoggedAttempt
	if found.Shown >= 0 {
		shown = logged[found.Shown]
		found.Outputs = d.outputsOf(shown)
	}
	return found, found.addPatch(p, shown, found.Shown == latest)
}

func (d *taskDetail) describe(p *project.Project, id string) error {
	status, err := overview.StatusOf(p)
	if err != nil {
		return err
	}
	task, found := findTask(status, id)
	if !found {
		if len(d.Attempts) == 0 {
			return noSuchTask(id)
		}
		return nil
	}
	plan, err := p.Plan()
	if d.Task = &task; err == nil && plan.Task(id) != nil {
		d.Notes = plan.Task(id).Notes
	}
	if err != nil || !status.Graded {
		return err
	}
	proof, err := overview.ProofOf(p, id)
	d.Proof = proof.Proof
	return err
}

func (d *taskDetail) addPatch(p *project.Project, shown overview.LoggedAttempt, isLatest bool) (err error) {
	const longestPatch = 512 << 10
	if isLatest && d.Task != nil {
		if d.Change, d.Patch, err = steer.HeldDiff(p, d.Task.ID); err != nil {
			return err
		}
		// The receipt outlives the journal, and follows a rebase.
		if shown.Outcome == "" || shown.Outcome == overview.OutcomeLanded {
			shown.Change = cmp.Or(d.Task.Commit, shown.Change)
		}
	}
	if d.Change == "" && shown.Change != "" {
		var missing error
		if _, d.Patch, missing = overview.Diff(p, []overview.LoggedAttempt{shown}); missing != nil {
			d.Remark = missing.Error()
		}
	}
	if whole := len(d.Patch); whole > longestPatch {
		d.Patch = d.Patch[:strings.LastIndexByte(d.Patch[:longestPatch], '\n')+1]
		d.Remark = fmt.Sprintf("this is only the first %d KB of %d; kelix log --diff prints it all", len(d.Patch)>>10, whole>>10)
	}
	return nil
}

func (d *Dashboard) outputsOf(a overview.LoggedAttempt) []stepOutput {
	outputs := []stepOutput{}
	add := func(label, transcript string, failed bool) {
		var text string
		if transcript != "" {
			text, _ = d.parts.Runs.TailTranscript(transcript, 0, longestOutput)
			text = cmp.Or(ansi.Strip(text), "The transcript has been pruned.")
		}
		outputs = append(outputs, stepOutput{label, failed, text})
	}
	if a.Agent != nil {
		add(cmp.Or(a.Role, "agent"), a.Agent.Transcript, a.Agent.Ending != string(site.Done))
	}
	for _, command := range a.Commands {
		add(stepLabel(command.Step, command.Command), command.Transcript, !command.Passed)
	}
	return outputs
}
