package chat

import (
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"kelix/adapters/chat/account"
	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/say"
	"kelix/adapters/git"
	"kelix/adapters/store"
	"kelix/loop"
	"kelix/loop/overview"
	"kelix/loop/prompt"
)

// activeRun is a project's long command, with any phase to which it is limited.
type activeRun struct{ id, phase string }

func (t *turn) localStore() (store.Store, error) {
	location, err := git.Locate(t.project.Path)
	return store.Store{Dir: location.LocalDir()}, err
}

// startRun starts a long command, and returns once it has said so.
func (t *turn) startRun(args []string) error {
	local, err := t.localStore()
	if err != nil {
		return err
	}
	busy := &userError{tone: channel.NeedsYou, text: t.translate(say.Busy)}
	if local.Running() {
		return busy
	}
	run := account.Run{ID: rand.Text(), Command: t.command, Project: t.project, Began: time.Now(), Loops: slices.Contains([]string{"loop", "quick"}, args[0])}
	if phase, isLimited := strings.CutPrefix(args[1], "--phase="); isLimited && run.Loops {
		run.Phase = phase
	}
	if _, taken := t.busy.LoadOrStore(t.project.Path, activeRun{run.ID, run.Phase}); taken {
		return busy
	}
	proposals, _ := t.proposals() // if the plan cannot be read, the command says why
	for _, p := range proposals {
		run.Proposed = append(run.Proposed, p.ID)
	}
	if err = t.account.SaveRun(run); err == nil {
		j := t.account.Job(run)
		err = j.Start(slices.Concat([]string{t.self}, t.Keeper, []string{string(j)}), append([]string{t.self}, args...), t.project.Path)
	}
	if err != nil {
		t.busy.Delete(t.project.Path)
		return errors.Join(err, t.account.DropRun(run))
	}
	t.warn(t.showProgress(&run, t.card(channel.Working, t.translate(say.Working), "")))
	t.working.Go(func() { t.followToEnd(run) })
	return nil
}

// resumeRuns follows the runs that an earlier bridge began.
func (u *user) resumeRuns() {
	for _, run := range u.account.Runs() {
		switch running := u.account.Job(run).Running(); {
		case u.canAccess(run.Project):
			if running {
				u.busy.Store(run.Project.Path, activeRun{run.ID, run.Phase})
			}
			u.working.Go(func() { u.followToEnd(run) })
		case !running:
			u.warn(u.account.DropRun(run))
		}
	}
}

// followToEnd follows a run to its end, and sends its result. If the bridge stops
// first, the record stays for the next.
func (u *user) followToEnd(run account.Run) {
	const longestRest = 10 * time.Minute
	if !u.turn(run.Project, run.Command).follow(&run) {
		return
	}
	for rest := time.Second; ; rest = min(2*rest, longestRest) {
		err := u.turn(run.Project, run.Command).sendResult(run)
		if err == nil {
			u.warn(u.account.DropRun(run))
			return
		}
		if u.warn(err); !u.sleep(rest) {
			return
		}
	}
}

func (t *turn) sendResult(run account.Run) error {
	const longestErrors = 1500
	out := t.account.Job(run).Result()
	if out.Code == 0 && run.Command == discussPhase {
		if discussion, err := decode[loop.Discussion](out.Stdout, nil); err == nil {
			return t.showDecisions(discussion)
		}
	}
	out = t.forChat(out, run.Command == discussPhase || run.Command == listAssumptions)
	// Stderr has the progress, which the card has shown, and at its end any error.
	if hasError := strings.Contains("\n"+out.Stderr, "\nkelix: "); out.Stdout != "" && (out.Code == 0 || out.Code == exitNeedsOwner && !hasError) {
		out.Stderr = ""
	}
	out.Stderr = prompt.Excerpt(out.Stderr, longestErrors)
	result := t.describeExit(out)
	if out.Code == 0 && run.Loops {
		if status, err := t.status(); err == nil && status.Stopped {
			result.tone, result.text = channel.NeedsYou, t.translate(say.Paused)
		}
	}
	if err := t.show(result.tone, result.text, result.output); err != nil {
		return err
	}
	// The result has arrived, so it is not sent again for the sake of what /report and /check-todos also show.
	if run.Loops {
		t.warn(t.reportRun(run))
	}
	proposals, err := t.proposals()
	proposals = slices.DeleteFunc(proposals, func(p overview.Proposal) bool { return !p.ByKelix || slices.Contains(run.Proposed, p.ID) })
	if len(proposals) > 0 {
		err = t.showPlan(proposals)
	}
	t.warn(err)
	return nil
}
