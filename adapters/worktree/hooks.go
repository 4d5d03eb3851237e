package worktree

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"time"

	"kelix/loop/event"
	"kelix/loop/site"
)

const messageFile = ".git/COMMIT_EDITMSG"

// commitHooks are the hooks that git commit runs before it commits, with their
// arguments. Those that come after are left out: one that pushes would publish
// work that is yet to be checked.
var commitHooks = [][]string{{site.PreCommit}, {"prepare-commit-msg", messageFile, "message"}, {"commit-msg", messageFile}}

// HasHooks reports whether the owner has any commit hooks.
func (w *Worktree) HasHooks() (bool, error) {
	for _, hook := range commitHooks {
		if path, err := w.repo.Hook(hook[0]); err != nil || path != "" {
			return true, err
		}
	}
	return false, nil
}

// RunHooks runs the owner's commit hooks on the prepared tree, which they see
// as staged. They may change the message, and stage changes of their own.
func (w *Worktree) RunHooks(ctx context.Context, message string, output io.Writer, timeout time.Duration) (site.Hooked, error) {
	if err := os.WriteFile(filepath.Join(w.top(), messageFile), []byte(message), 0o666); err != nil {
		return site.Hooked{}, err
	}
	for _, hook := range commitHooks {
		path, err := w.repo.Hook(hook[0])
		if err != nil {
			return site.Hooked{}, err
		}
		if path == "" {
			continue
		}
		exit, err := w.Shell().Run(ctx, site.Command{
			// Through sh, a hook needs no #! line, as under git.
			Args: append([]string{"/bin/sh", "-c", `"$0" "$@"`, path}, hook[1:]...),
			Step: event.Commit, Dir: w.top(), Env: []string{"GIT_EDITOR=:"}, Output: output, Timeout: timeout,
		})
		if err != nil || !exit.OK() {
			refused := site.Hooked{RefusedBy: hook[0], Exit: exit}
			if err == nil && hook[0] == site.PreCommit && exit.Expired == 0 { // a formatter fails when it has made fixes
				if err = w.index.AddModified(); err == nil {
					refused.Tree, err = w.stagedTree()
				}
			}
			return refused, err
		}
	}
	edited, err := os.ReadFile(filepath.Join(w.top(), messageFile))
	hooked := site.Hooked{Tree: w.tree, Message: string(edited)}
	if err != nil || !w.staged() {
		return hooked, err
	}
	hooked.Tree, err = w.stagedTree()
	return hooked, err
}

// stagedTree takes in what hooks have staged.
func (w *Worktree) stagedTree() (string, error) {
	if w.staged() {
		if err := w.index.FollowStaged(w.cloneIndexFile(), w.tree); err != nil {
			return "", err
		}
	}
	return w.index.WriteTree(w.tree)
}
