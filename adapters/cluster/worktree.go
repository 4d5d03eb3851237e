package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"time"

	"kelix/adapters/worktree"
	"kelix/loop/branch"
	"kelix/loop/site"
)

// remoteWorktree is the coordinator's handle on one of a worker's worktrees.
type remoteWorktree struct {
	site *node
	name string
}

// Dir is a path on the worker's machine.
func (w remoteWorktree) Dir() string { return w.site.dirs[w.name] }

func (w remoteWorktree) Warm(string) {}
func (w remoteWorktree) Wait()       {}

func (w remoteWorktree) Prepare(state site.WorktreeState, setup func() error) error {
	s := w.site
	c, err := s.ensureConnected(state.Head)
	if err != nil {
		return err
	}
	delete(c.prepared, w.name)
	if err := s.sendCopies(c, state.Copy); err != nil {
		return err
	}
	ready := func(dir string) { s.dirs[w.name], c.prepared[w.name] = dir, prepared{dir, state.Tree} }
	var ownErr error // of the set-up, or of making a bundle
	request := message{Kind: askPrepare, Worktree: w.name, State: state}
	if state.Sandbox.IsOn() {
		request.Kind = askConfine
	}
	reply, err := c.call(s.ctx, request, func(m message) bool {
		var answer message
		switch m.Kind {
		case needObjects:
			answer, ownErr = s.bundle(c, state, m.Held)
		case needSetup:
			ready(m.Dir)
			ownErr = setup()
		default:
			return false
		}
		if ownErr != nil {
			answer.Failure = failureOf(errSetup)
		}
		c.answer(answer)
		return true
	})
	if s.warning = reply.Warning; err == nil {
		ready(reply.Dir)
	} else if _, isLost := errors.AsType[*site.LostError](ownErr); isLost || ownErr != nil && errors.Is(err, errSetup) {
		return ownErr
	}
	return err
}

// SandboxWarning says what the worker's sandbox cannot do, if the last Prepare has learnt of that.
func (w remoteWorktree) SandboxWarning() string {
	if w.site.warning == "" {
		return ""
	}
	return fmt.Sprintf("on the worker behind `%s`, %s", w.site.Launcher, w.site.warning)
}

// bundle packs what the worker lacks of a state and of the tags.
func (s *node) bundle(c *connection, state site.WorktreeState, held []string) (message, error) {
	tips := slices.AppendSeq([]string{state.Head, state.Tree}, maps.Values(c.tags))
	file, err := tempFile(c.tempDir)
	if err != nil {
		return message{}, err
	}
	if err := s.repo.Bundle(file, tips, held); err != nil {
		file.Close()
		return message{}, err
	}
	return message{file: file}, nil
}

// ask makes a request of the prepared worktree.
func (w remoteWorktree) ask(request message) (message, error) {
	c, err := w.site.connectionFor(w.Dir())
	if err != nil {
		return message{}, err
	}
	request.Worktree = w.name
	return c.call(w.site.ctx, request, nil)
}

func (w remoteWorktree) Restore() error {
	_, err := w.ask(message{Kind: askRestore})
	return err
}

func (w remoteWorktree) PutPlan(files branch.Files) error {
	_, err := w.ask(message{Kind: askPutPlan, Plan: files})
	return err
}

func (w remoteWorktree) Plan() (branch.Files, error) {
	reply, err := w.ask(message{Kind: askPlan})
	if err != nil {
		return nil, err
	}
	files := branch.Files{}
	for name, file := range reply.Plan {
		if !fs.ValidPath(name) || name == "." {
			return nil, fmt.Errorf("the worker sent a file from outside the plan's folder: %q", name)
		}
		files[name] = file
	}
	return files, nil
}

func (w remoteWorktree) Snapshot() (tree string, err error) {
	reply, err := w.ask(message{Kind: askSnapshot})
	if err != nil {
		return "", err
	}
	defer reply.file.Close()
	if base := w.site.current.prepared[w.name].tree; reply.Tree != base {
		if err := w.site.repo.TakeTree(reply.file, reply.Tree, base); err != nil {
			return "", err
		}
	}
	return reply.Tree, nil
}

func (w remoteWorktree) HasHooks() (bool, error) {
	return worktree.New(w.site.repo, w.site.Supervisor, w.name).HasHooks()
}

func (w remoteWorktree) RunHooks(context.Context, string, io.Writer, time.Duration) (site.Hooked, error) {
	return site.Hooked{}, errors.New("commit hooks run only on the owner's machine")
}
