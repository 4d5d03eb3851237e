package chat

import (
	"context"
	"strconv"
	"strings"
	"sync"
	"time"

	"kelix/adapters/chat/account"
	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/say"
	"kelix/loop/event"
	"kelix/planning"
)

const pollInterval = 100 * time.Millisecond

// progress is the latest of what a run has done.
type progress struct {
	sync.Mutex
	lines []string
}

func (p *progress) add(line string) {
	const shown, longest = 10, 200
	p.Lock()
	defer p.Unlock()
	if line = planning.OneLine(line, longest); line != "" && (len(p.lines) == 0 || line != p.lines[len(p.lines)-1]) {
		p.lines = append(p.lines[max(0, len(p.lines)-shown+1):], line)
	}
}

func (p *progress) String() string {
	p.Lock()
	defer p.Unlock()
	return strings.Join(p.lines, "\n")
}

// follow keeps a run's card up to date. It is false if the bridge stops first.
func (t *turn) follow(run *account.Run) (ended bool) {
	const betweenUpdates = 2 * time.Second
	var seen progress
	var reading sync.WaitGroup
	ctx, cancel := context.WithCancel(t.stopping)
	defer reading.Wait()
	defer cancel()
	j := t.account.Job(*run)
	if j.Running() {
		reading.Go(func() { t.readEvents(ctx, &seen) })
	}
	shown, updated := t.translate(say.Working), time.Now()
	for j.Running() {
		text := t.translate(say.Working)
		if minutes := int(time.Since(run.Began).Minutes()); minutes > 0 {
			text += " " + t.translate(say.Minutes, strconv.Itoa(minutes))
		}
		if lines := seen.String(); text+lines != shown && time.Since(updated) >= betweenUpdates {
			// One that fails is not tried again: the next has all that it had.
			t.warn(t.showProgress(run, t.card(channel.Working, text, lines)))
			shown, updated = text+lines, time.Now()
		}
		if !t.sleep(pollInterval) {
			return false
		}
	}
	t.busy.CompareAndDelete(run.Project.Path, activeRun{run.ID, run.Phase})
	if run.Message != "" {
		t.warn(t.showProgress(run, t.card(channel.Plain, t.translate(say.Ended), seen.String())))
	}
	return true
}

func (t *turn) showProgress(run *account.Run, card channel.Card) (err error) {
	if run.Message != "" {
		return t.channel.Update(t.sending, t.id, run.Message, card)
	}
	if run.Message, err = t.channel.Send(t.sending, t.id, card); err != nil {
		return err
	}
	return t.account.SaveRun(*run)
}

// readEvents follows one run of kelix after another, as start makes several.
func (t *turn) readEvents(ctx context.Context, into *progress) {
	local, err := t.localStore()
	for err == nil && ctx.Err() == nil {
		err = local.Follow(ctx, func(_ time.Time, e event.Event) { into.add(t.describeEvent(e)) })
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollInterval):
		}
	}
	t.warn(err)
}

func (t *turn) describeEvent(e event.Event) string {
	_, e = event.Split(e)
	switch e := e.(type) {
	case event.AttemptStarted:
		return t.translate(say.Attempt, e.Task, strconv.Itoa(e.Attempt), e.Title)
	case event.RoleStarted:
		return t.translate(say.Attempt, e.Role, strconv.Itoa(e.Attempt), e.Title)
	case event.StepStarted:
		if e.Step == event.Proof { // one line for all trials, which would else fill the card
			return t.translate(say.Proving)
		} else if e.Command != "" {
			return t.translate(say.Checking, e.Command)
		}
	case event.Landed:
		return strings.TrimSuffix(t.translate(say.Landed, e.Task)+" · "+e.Proof, " · ")
	case event.AttemptFailed:
		return t.translate(say.AttemptLost, e.Task, t.wording().Cause(e.Reason))
	case event.Held:
		return t.translate(say.WaitsForYou, e.Task)
	case event.Asked:
		return t.translate(say.WaitsForYou, e.Task)
	case event.Blocked:
		return t.translate(say.WaitsForYou, e.Task)
	case event.GateStarted:
		return t.translate(say.Gate, e.Phase)
	case event.GateFailed:
		return t.translate(say.AttemptLost, e.Phase, e.Reason)
	case event.PhaseClosed:
		return t.translate(say.PhaseClosed, e.Phase)
	case event.Notice:
		return t.wording().Cause(e.Text)
	}
	return ""
}
