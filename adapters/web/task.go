package web

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/charmbracelet/x/ansi"

	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/loop/secret"
	"kelix/loop/site"
	"kelix/planning"
)

// taskDetail is a task at one moment, with the diff and the output of one attempt.
type taskDetail struct {
	Task     *overview.TaskStatus `json:"task"`  // null for what only the journal knows, such as a planner's run
	Entry    entry                `json:"entry"` // as the ranked view has it
	Decision decision             `json:"decision"`
	Notes    string               `json:"notes"`
	Proof    *planning.Proof      `json:"evidence"` // of its landed or held work, if that is graded
	Attempts []attempt            `json:"attempts"`
	Shown    int                  `json:"shown"` // an index into Attempts, or -1
	Outputs  []stepOutput         `json:"outputs"`
	Change   string               `json:"change"` // set if Patch is the change that waits for approval
	Diffs    []diff               `json:"diffs"`
	Patch    string               `json:"patch"`  // the first of them
	Remark   string               `json:"remark"` // why Patch is missing or cut
}

type stepOutput struct {
	Label   string `json:"label"`
	Failed  bool   `json:"failed"`
	Text    string `json:"text"`
	IsAgent bool   `json:"agent"`
}

func (d *Dashboard) serveTask(w http.ResponseWriter, r *http.Request) {
	p, err := d.parts.Open()
	var found taskDetail
	if err == nil {
		found, err = d.detailOf(p, r.FormValue("id"), r.FormValue("began"))
	}
	if err != nil {
		d.replyError(w, err)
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
	found := taskDetail{Attempts: attemptsOf(logged), Shown: latest, Outputs: []stepOutput{}, Diffs: []diff{}}
	isPlanned, err := found.describe(p, id)
	if err != nil {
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
	return found, found.addDiffs(diffReader{p, id, d.parts.Flags, logged, isPlanned}, shown, found.Shown == latest)
}

// describe reports whether the backlog or the archive has the task.
func (d *taskDetail) describe(p *project.Project, id string) (isPlanned bool, err error) {
	v, err := p.Read()
	if err != nil {
		return false, err
	}
	task, ranked := overview.TaskIn(p, v, id)
	d.Entry, d.Proof = entryOf(ranked), ranked.Proof
	if task != nil {
		d.Task, d.Notes, d.Decision = &task.TaskStatus, task.Notes, decisionOf(v, v.Plan.Task(id))
	}
	secret.ScrubAll(p.Secrets, d)
	if ranked.State == "" && len(d.Attempts) == 0 {
		return false, noSuchTask(id)
	}
	return ranked.State != "", nil
}

func (d *Dashboard) outputsOf(a overview.LoggedAttempt) []stepOutput {
	outputs := []stepOutput{}
	add := func(label, transcript string, failed, isAgent bool) {
		var text string
		if transcript != "" {
			text, _ = d.parts.Runs.TailTranscript(transcript, 0, longestOutput)
			text = cmp.Or(ansi.Strip(text), "The transcript has been pruned.")
		}
		outputs = append(outputs, stepOutput{label, failed, text, isAgent})
	}
	if a.Agent != nil {
		add(cmp.Or(a.Role, "agent"), a.Agent.Transcript, a.Agent.Ending != string(site.Done), true)
	}
	for _, command := range a.Commands {
		add(stepLabel(command.Step, command.Command), command.Transcript, !command.Passed, false)
	}
	return outputs
}
