package worktree

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"kelix/loop/branch"
	"kelix/loop/fault"
	"kelix/loop/site"
)

// fillSubmodules makes each submodule that the owner has checked out a worktree
// of their copy, so that no network is needed.
func (w *Worktree) fillSubmodules() error {
	submodules, err := w.repo.Submodules(w.tree)
	if err != nil {
		return err
	}
	w.inner = map[string]*Worktree{}
	for _, s := range submodules {
		if s.Repo == nil {
			if err := w.clearSubmodule(s.Path); err != nil {
				return err
			}
			continue
		}
		tree, err := s.Repo.Tree(s.Commit)
		if err != nil {
			return fault.New(fault.Setup, fmt.Sprintf("your copy of the submodule %s lacks the commit %.10s", s.Path, s.Commit), "fetch it there, as git submodule update does")
		}
		inner := &Worktree{repo: s.Repo, home: filepath.Join(w.home, "modules", branch.Escape(s.Path)), at: filepath.Join(w.top(), s.Path)}
		if err := inner.useSandbox(w.box.folder); err != nil {
			return err
		}
		if err := inner.Prepare(site.WorktreeState{Branch: "pinned", Head: s.Commit, Tree: tree}, nil); err != nil {
			return err
		}
		inner.extra = inner.lastSetup().Extra
		w.inner[s.Path] = inner
	}
	return nil
}

// clearSubmodule clears a submodule that the owner does not have. If a set-up fetched it,
// its history went with the last .git, so the set-up has to run again.
func (w *Worktree) clearSubmodule(path string) error {
	dir := filepath.Join(w.top(), path)
	if files, _ := os.ReadDir(dir); len(files) == 0 { // it may be gone
		return nil
	}
	return cmp.Or(removeAll(dir), os.MkdirAll(dir, 0o777), os.RemoveAll(w.setupFile()))
}

// keepSetupInSubmodules notes what a set-up has made in them and git does not
// ignore, which is neither an agent's work nor to be cleaned away.
func (w *Worktree) keepSetupInSubmodules() (err error) {
	for _, inner := range w.inner {
		if inner.extra, _, err = inner.index.Unignored(); err != nil {
			return err
		}
		if err := cmp.Or(inner.saveSetup(setupRecord{Extra: inner.extra}), inner.keepSetupInSubmodules()); err != nil {
			return err
		}
	}
	return nil
}

// refuseSubmoduleWork finds changes inside a submodule, which would be left out
// of the tree in silence. Moving one to a commit that the owner has is no such change.
func (w *Worktree) refuseSubmoduleWork(tree string) error {
	submodules, err := w.repo.Submodules(tree)
	for _, s := range submodules {
		dir := filepath.Join(w.top(), s.Path)
		var isSame bool
		if inner := w.inner[s.Path]; inner != nil {
			want, err := s.Repo.Tree(s.Commit)
			if err != nil {
				return &site.UnfitError{Reason: fmt.Sprintf("the agent moved the submodule %s to %.10s, a commit that the owner's copy of it lacks", s.Path, s.Commit)}
			}
			got, err := inner.Snapshot()
			isSame = err == nil && got == want
		} else {
			files, _ := os.ReadDir(dir) // it may be gone
			_, err := os.Lstat(filepath.Join(dir, ".git"))
			isSame = len(files) == 0 || err == nil // a set-up may clone it
		}
		if !isSame {
			return &site.UnfitError{Reason: "there are changes inside the submodule " + s.Path + "; it is another repository, and they cannot land in this one"}
		}
	}
	return err
}
