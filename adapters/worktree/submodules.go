package worktree

import (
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
			continue
		}
		tree, err := s.Repo.Tree(s.Commit)
		if err != nil {
			return fault.New(fault.Setup, fmt.Sprintf("your copy of the submodule %s lacks the commit %.10s", s.Path, s.Commit), "fetch it there, as git submodule update does")
		}
		inner := &Worktree{repo: s.Repo, home: filepath.Join(w.home, "modules", branch.Escape(s.Path)), at: filepath.Join(w.top(), s.Path)}
		inner.index = s.Repo.Index(inner.at, inner.indexFile())
		if err := inner.Prepare(site.WorktreeState{Branch: "pinned", Head: s.Commit, Tree: tree}, nil); err != nil {
			return err
		}
		w.inner[s.Path] = inner
	}
	return nil
}

// refuseSubmoduleWork finds changes inside a submodule, which would be left out
// of the tree in silence. Moving one to a commit that the owner has is no such change.
func (w *Worktree) refuseSubmoduleWork(tree string) error {
	submodules, err := w.repo.Submodules(tree)
	for _, s := range submodules {
		dir, isSame := filepath.Join(w.top(), s.Path), false
		if inner := w.inner[s.Path]; inner != nil {
			want, _ := s.Repo.Tree(s.Commit) // none for a commit that the agent has made
			got, err := inner.Snapshot()
			isSame = err == nil && got == want
		} else {
			files, _ := os.ReadDir(dir) // it may be gone
			_, err := os.Lstat(filepath.Join(dir, ".git"))
			isSame = len(files) == 0 || err == nil // a set-up may clone it
		}
		if !isSame {
			return fmt.Errorf("there are changes inside the submodule %s; it is another repository, and they cannot land in this one", s.Path)
		}
	}
	return err
}
