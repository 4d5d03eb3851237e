package cluster

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"kelix/adapters/worktree"
	"kelix/loop/branch"
	"kelix/loop/site"
)

// localWorktree is a worktree on the worker's machine.
type localWorktree struct {
	*worktree.Worktree
	worker   *worker
	name     string
	tree     string       // as last prepared
	lastPlan branch.Files // the plan as last put
}

func (w *worker) worktree(request message) *localWorktree {
	name := request.Worktree + "-" + w.slot.name
	if w.worktrees[name] == nil {
		w.worktrees[name] = &localWorktree{Worktree: worktree.New(w.slot.cache.Repo, w.slot.shell, name), worker: w, name: name}
	}
	return w.worktrees[name]
}

func (o *localWorktree) prepare(state site.WorktreeState) (dir string, err error) {
	w := o.worker
	err = w.slot.withCacheLock(w.ctx, func() error {
		return w.slot.cache.Fill(o.name, state.Head, state.Tree, func(held []string) (*os.File, error) {
			answer, err := w.ask(message{Kind: needObjects, Held: held})
			return answer.file, err
		})
	})
	if err != nil {
		return "", err
	}
	o.tree = state.Tree
	err = o.Prepare(state, func() error {
		_, err := w.ask(message{Kind: needSetup, Dir: o.Dir()})
		return err
	})
	return o.Dir(), err
}

func (o *localWorktree) putPlan(files branch.Files) error {
	o.lastPlan = files
	return o.PutPlan(files)
}

// plan scrubs only the lines that are new: a change to the owner's own would
// read as the agent's edit.
func (o *localWorktree) plan() (branch.Files, error) {
	files, err := o.Plan()
	for name, file := range files {
		owners := map[string]bool{}
		for line := range strings.Lines(o.lastPlan[name].Text) {
			owners[strings.TrimSpace(line)] = true
		}
		var text, fresh strings.Builder
		for line := range strings.Lines(file.Text) {
			if !owners[strings.TrimSpace(line)] {
				fresh.WriteString(line)
				continue
			}
			text.WriteString(o.worker.secrets.Scrub(fresh.String()) + line)
			fresh.Reset()
		}
		file.Text = text.String() + o.worker.secrets.Scrub(fresh.String())
		files[name] = file
	}
	return files, err
}

// snapshot returns no bundle for a tree that is unchanged.
func (o *localWorktree) snapshot() (tree string, bundle *os.File, err error) {
	if tree, err = o.Snapshot(); err != nil || tree == o.tree {
		return tree, nil, err
	}
	if err := o.refuseSecrets(tree); err != nil {
		return "", nil, err
	}
	slot := o.worker.slot
	if bundle, err = tempFile(slot.dir); err != nil {
		return "", nil, err
	}
	keep := func() error { return slot.cache.KeepTree(o.name, tree) }
	if err := cmp.Or(slot.cache.Bundle(bundle, []string{tree}, []string{o.tree}), slot.withCacheLock(o.worker.ctx, keep)); err != nil {
		bundle.Close()
		return "", nil, err
	}
	return tree, bundle, nil
}

// refuseSecrets does for the worker's secrets what the coordinator's guard,
// which does not know them, does for its own.
func (o *localWorktree) refuseSecrets(tree string) error {
	cache := o.worker.slot.cache
	for _, guarded := range o.worker.secrets.Guarded() {
		added, err := cache.Mentions(tree, guarded.Value)
		if err != nil {
			return err
		}
		if !added {
			continue
		}
		if before, err := cache.Mentions(o.tree, guarded.Value); err != nil || !before {
			return cmp.Or(err, fmt.Errorf("a file holds the value of the secret %s", guarded.Name))
		}
	}
	return nil
}
