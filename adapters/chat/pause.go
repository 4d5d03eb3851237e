package chat

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/internal/handoff"
	"kelix/adapters/chat/say"
	"kelix/adapters/git"
	"kelix/loop/event"
	"kelix/loop/overview"
	"kelix/planning"
)

func (t *turn) handoffFile() handoff.File { return handoff.FileOf(t.Config.Root, t.project.Path) }

// stoppedAt is zero unless the project is paused.
func (t *turn) stoppedAt() time.Time {
	location, err := git.Locate(t.project.Path)
	if err != nil {
		return time.Time{}
	}
	info, err := os.Lstat(filepath.Join(location.Root, planning.Path(planning.StopFile)))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// pauseWork stops first, so that a plan which cannot be read does not keep a run going.
func (t *turn) pauseWork(note string) error {
	only := t.runningPhase()
	if _, err := t.kelixOutput(kelixArgs("stop")); err != nil {
		return err
	}
	status, err := t.status()
	t.warn(err)
	stopped := t.stoppedAt()
	h, err := t.handoffFile().Read(stopped)
	if t.warn(err); h == nil { // a second pause only adds its note
		h = new(handoffOf(status))
		h.Stopped, h.By, h.Only = stopped, t.name, only
	}
	if note != "" {
		h.Notes = append(h.Notes, note)
	}
	if err := t.handoffFile().Write(*h); err != nil {
		t.warn(err)
		return t.refuse(say.NoHandoff)
	}
	news := say.Paused
	if status.Running {
		news = say.Pausing
	}
	return t.show(channel.Good, t.translate(news), t.describeHandoff(*h))
}

// runningPhase returns the phase to which a run from chat is limited, whoever started it.
func (t *turn) runningPhase() string {
	value, _ := t.busy.Load(t.project.Path)
	run, _ := value.(activeRun) // the zero value if there is none
	return run.phase
}

func handoffOf(status overview.Status) (h handoff.Handoff) {
	if phase, found := findPhase(status.Phases, status.Phase); found {
		h.Phase = strings.TrimSuffix(phase.ID+": "+phase.Title, ": ")
	}
	for _, task := range status.Tasks {
		h.Tasks = append(h.Tasks, handoff.Task{ID: task.ID, Title: planning.OneLine(task.Title, longestTitle), State: task.State})
	}
	return h
}

func (t *turn) describeHandoff(h handoff.Handoff) string {
	lines := []string{t.translate(say.HandoffBy, h.By, h.Stopped.Local().Format(event.TimeFormat))}
	if h.Phase != "" {
		lines = append(lines, t.translate(say.HandoffPhase, h.Phase))
	}
	if h.Only != "" {
		lines = append(lines, t.translate(say.HandoffOnly, h.Only))
	}
	for _, note := range h.Notes {
		lines = append(lines, "", t.translate(say.HandoffNote), note)
	}
	for _, part := range []struct {
		heading say.Phrase
		states  []planning.TaskState
	}{
		{say.TasksAtWork, []planning.TaskState{planning.Running}},
		{say.NeedsHeading, []planning.TaskState{planning.Held, planning.Blocked, planning.Proposed, planning.Claimed, planning.Reverted}},
		{say.TasksLeft, []planning.TaskState{planning.Ready, planning.Waiting}},
		{say.TasksDone, []planning.TaskState{planning.Verified}},
	} {
		var tasks []string
		for _, task := range h.Tasks {
			if slices.Contains(part.states, task.State) {
				tasks = append(tasks, task.ID+": "+task.Title)
			}
		}
		lines = append(lines, t.section(part.heading, tasks)...)
	}
	return strings.Join(lines, "\n")
}

// changesSince names the tasks that no longer stand as the handoff has them.
func (t *turn) changesSince(h handoff.Handoff, status overview.Status) string {
	const most = 10
	before := map[string]planning.TaskState{}
	for _, task := range h.Tasks {
		before[task.ID] = task.State
	}
	var changes []string
	for _, task := range status.Tasks {
		if before[task.ID] != task.State {
			changes = append(changes, task.ID+" "+cmp.Or(string(before[task.ID]), "–")+" → "+string(task.State))
		}
	}
	if len(changes) == 0 {
		return t.translate(say.Unchanged)
	}
	if rest := len(changes) - most; rest > 0 {
		changes = append(changes[:most], t.translate(say.AndMore, strconv.Itoa(rest)))
	}
	return t.translate(say.ChangedSince, strings.Join(changes, ", "))
}

// resumeWork shows the handoff, and goes on with what was paused.
func (t *turn) resumeWork(string) error {
	h, err := t.handoffFile().Read(t.stoppedAt())
	t.warn(err)
	loop := kelixArgs("loop")
	if h != nil {
		status, err := t.status()
		if err != nil {
			return err
		}
		if phase, found := findPhase(status.Phases, h.Only); found && phase.State != planning.Closed {
			loop = withFlag(loop, "phase", phase.ID)
		} else {
			h.Only = ""
		}
		// Shown first, since the handoff ends with the pause.
		if err := t.show(channel.Plain, t.translate(say.Resuming)+"\n"+t.changesSince(*h, status), t.describeHandoff(*h)); err != nil {
			return err
		}
	}
	if _, err := t.kelixOutput(kelixArgs("resume")); err != nil {
		return err
	}
	if local, err := t.localStore(); err == nil && local.Running() {
		return t.tell(channel.Good, say.GoesOn)
	}
	return t.startRun(loop)
}
