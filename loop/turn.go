package loop

import (
	"context"
	"io"
	"sync"
	"time"

	"kelix/loop/branch"
	"kelix/loop/site"
)

// turn lets one goroutine at a time run the loop's own code, which therefore
// needs no other lock. A worker gives it up only while it waits: for a site,
// or for another worker.
type turn struct {
	sync.Mutex
	changed *sync.Cond
}

func newTurn() *turn {
	t := &turn{}
	t.changed = sync.NewCond(t)
	return t
}

// aside gives up the turn for as long as something slow takes.
func (t *turn) aside(slow func()) {
	t.Unlock()
	defer t.Lock()
	slow()
}

// back takes the turn again from inside aside.
func (t *turn) back(quick func()) {
	t.Lock()
	defer t.Unlock()
	quick()
}

// until gives up the turn until another worker has made a condition true.
func (t *turn) until(condition func() bool) {
	for !condition() {
		t.changed.Wait()
	}
}

// politeSite gives up the turn for each call to a site.
type politeSite struct {
	site site.Site
	*turn
}

func (s politeSite) Worktree(name string) site.Worktree {
	return politeWorktree{s.site.Worktree(name), s.turn}
}

func (s politeSite) RunAgent(ctx context.Context, job site.Job) (result site.Result, err error) {
	progress := job.Progress
	job.Progress = func(p site.Progress) (goOn bool) {
		s.back(func() { goOn = progress(p) })
		return goOn
	}
	s.aside(func() { result, err = s.site.RunAgent(ctx, job) })
	return result, err
}

func (s politeSite) Run(ctx context.Context, command site.Command) (exit site.Exit, err error) {
	s.aside(func() { exit, err = s.site.Run(ctx, command) })
	return exit, err
}

func (s politeSite) Close() { s.aside(s.site.Close) }

type politeWorktree struct {
	site.Worktree
	turn *turn
}

func (w politeWorktree) Prepare(state site.WorktreeState, setup func() error) (err error) {
	w.turn.aside(func() {
		err = w.Worktree.Prepare(state, func() (err error) {
			w.turn.back(func() { err = setup() })
			return err
		})
	})
	return err
}

func (w politeWorktree) Restore() (err error) {
	w.turn.aside(func() { err = w.Worktree.Restore() })
	return err
}

func (w politeWorktree) PutPlan(files branch.Files) (err error) {
	w.turn.aside(func() { err = w.Worktree.PutPlan(files) })
	return err
}

func (w politeWorktree) Plan() (files branch.Files, err error) {
	w.turn.aside(func() { files, err = w.Worktree.Plan() })
	return files, err
}

func (w politeWorktree) Snapshot() (tree string, err error) {
	w.turn.aside(func() { tree, err = w.Worktree.Snapshot() })
	return tree, err
}

func (w politeWorktree) RunHooks(ctx context.Context, message string, output io.Writer, timeout time.Duration) (hooked site.Hooked, err error) {
	w.turn.aside(func() { hooked, err = w.Worktree.RunHooks(ctx, message, output, timeout) })
	return hooked, err
}
