package git

import (
	"errors"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"kelix/adapters/proc"
	"kelix/internal/shortage"
	"kelix/loop/branch"
	"kelix/loop/fault"
	"kelix/planning"
)

// Location is where a project and its repository are.
type Location struct {
	Root      string // the project's folder in the checkout
	Top       string // the checkout
	Prefix    string // the way from Top to Root, with a final slash; "" for most projects
	GitDir    string // this checkout's own
	CommonDir string // shared by all linked worktrees

	objectFormat string
	shallow      bool
}

// Locate finds the project that a folder is in: the nearest that has a plan's
// folder, or else the whole repository.
func Locate(dir string) (Location, error) { return LocateOn(dir, "") }

// LocateOn also takes a folder that has its plan only on a pinned base.
func LocateOn(dir, base string) (Location, error) {
	l, err := LocateHere(dir)
	for err == nil {
		if err = (&Repo{Location: l}).requirePlanInSight(); l.Prefix == "" || exists(filepath.Join(l.Root, planning.Folder)) || l.hasPlanOn(base) {
			break
		}
		l.Prefix, _ = path.Split(strings.TrimSuffix(l.Prefix, "/"))
		l.Root = filepath.Join(l.Top, l.Prefix)
	}
	return l, err
}

func (l Location) hasPlanOn(base string) bool {
	if base == "" {
		return false
	}
	r := Open(l, "")
	if r.CheckName(base) != nil {
		return false
	}
	tip, _ := r.Tip(base) // any lasting error meets the first reading of the plan
	tracked, _ := r.Tracks(tip, planning.Folder)
	return tracked
}

// LocateHere takes the folder itself for a project.
func LocateHere(dir string) (Location, error) {
	out, err := proc.Capture(proc.Tool{Dir: dir, Env: []string{"LC_ALL=C"}, Args: []string{
		"git", "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir", "--show-object-format", "--is-shallow-repository", "--show-prefix",
	}})
	lines := strings.Split(strings.TrimSuffix(out.Stdout, "\n"), "\n")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return Location{}, fault.New(fault.Setup, "git is not on PATH", "install git "+oldestGit+" or later")
	case err != nil:
		return Location{}, err
	case strings.Contains(out.Stderr, "not a git repository"):
		return Location{}, fault.New(fault.Setup, dir+" is not in a git repository", "go to your project, or run git init")
	case out.Signal != "" || out.Code != 0 && shortage.OfGit(out.Stderr) != nil:
		return Location{}, failureOf("rev-parse", out)
	case out.Code != 0 || len(lines) != 6:
		return Location{}, fault.New(fault.Setup, "git cannot open a checkout at "+dir, "kelix needs a working tree, and git "+oldestGit+" or later").With(out.Stderr)
	}
	return Location{
		Root: filepath.Join(lines[0], lines[5]), Top: lines[0], Prefix: lines[5],
		GitDir: lines[1], CommonDir: lines[2], objectFormat: lines[3], shallow: lines[4] == "true",
	}, nil
}

// SharedDir returns the folder for what kelix keeps in this clone alone.
func (l Location) SharedDir() string { return filepath.Join(l.CommonDir, "kelix") }

// LocalDir returns this project's part of that.
func (l Location) LocalDir() string {
	if l.Prefix == "" {
		return l.SharedDir()
	}
	return filepath.Join(l.SharedDir(), projects, branch.Escape(path.Clean(l.Prefix)))
}

// Objects returns the folder of the repository's objects.
func (l Location) Objects() string { return filepath.Join(l.CommonDir, "objects") }
