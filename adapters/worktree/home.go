package worktree

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"

	"kelix/adapters/git"
	"kelix/loop/fault"
	"kelix/loop/project"
)

const (
	stateHint = "set XDG_STATE_HOME to a writable folder outside the repository"
	// ownerFile names the repository that the worktrees beside it belong to.
	ownerFile = "repository"
)

// StateFolder returns kelix's folder among the user's state, made or not.
func StateFolder() (string, error) {
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			account, err := user.Current()
			if err != nil {
				return "", fault.New(fault.Setup, "there is no home folder to keep worktrees in", stateHint)
			}
			home = account.HomeDir
		}
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "kelix"), nil
}

// Home returns that folder, which holds every repository's worktrees, having made it.
func Home(checkout string) (string, error) {
	home, err := StateFolder()
	if err != nil {
		return "", err
	}
	if relative, err := filepath.Rel(checkout, home); err == nil && filepath.IsLocal(relative) {
		return "", fault.New(fault.Setup, "the state folder "+filepath.Dir(home)+" is inside the checkout", stateHint)
	}
	return home, makeHome(home)
}

func makeHome(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fault.New(fault.Setup, "cannot keep worktrees: "+err.Error(), stateHint)
	}
	return nil
}

func projectFolder(home string, location git.Location) string {
	sum := sha256.Sum256([]byte(location.CommonDir + location.Prefix))
	return filepath.Join(home, hex.EncodeToString(sum[:6]))
}

func (w *Worktree) locate() error {
	defer func() { _ = markUsed(w.home) }() // one that is gone is about to be made anew
	if w.home != "" {
		return nil
	}
	all, err := Home(w.repo.Top)
	if err != nil {
		return err
	}
	own := projectFolder(all, w.repo.Location)
	if err := makeHome(filepath.Join(own, w.name)); err != nil {
		return err
	}
	w.home = filepath.Join(own, w.name)
	return cmp.Or(w.recallSandbox(), os.WriteFile(filepath.Join(own, ownerFile), []byte(w.repo.CommonDir), 0o600))
}

// Abandoned returns the worktrees in a home whose repositories are gone.
func Abandoned(home string) []project.Leftover {
	var found []project.Leftover
	entries, _ := os.ReadDir(home) // what cannot be listed cannot be cleared
	for _, entry := range entries {
		dir := filepath.Join(home, entry.Name())
		owner, err := os.ReadFile(filepath.Join(dir, ownerFile))
		if _, statErr := os.Stat(string(owner)); err == nil && len(owner) > 0 && errors.Is(statErr, fs.ErrNotExist) {
			found = append(found, project.Leftover{What: fmt.Sprintf("%s has the worktrees of %s, which is gone", dir, owner), Clear: func() error { return removeAll(dir) }})
		}
	}
	return found
}
