package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kelix/loop/guard"
)

// Git switch reads a branch's tip first and points HEAD at the branch last. If
// kelix moves the branch in between, the owner finds the reverse of that change
// staged, and their next commit would undo it. No lock of git's prevents this.

const noCheckoutReason = "kelix: while not checked out"

// moveWithoutCheckout moves a branch that no checkout is on.
func (r *Repo) moveWithoutCheckout(name, from, to string) error {
	if err := r.move(name, from, to, noCheckoutReason); err != nil {
		return err
	}
	r.awaitRunning(switchesBranch)
	for began := time.Now(); r.isFreshlyLocked() && time.Since(began) < lockTimeout; {
		time.Sleep(20 * time.Millisecond)
	}
	r.completeSwitch(name)
	return nil
}

func (r *Repo) isFreshlyLocked() bool {
	info, err := os.Stat(filepath.Join(r.GitDir, "index.lock"))
	return err == nil && time.Since(info.ModTime()).Abs() <= time.Minute
}

// MendCheckout gets a checkout of the branch ready for its plan to be read and written. It
// waits for a command that is rewriting the files, and repairs what a race with a landing
// has left staged. Where it cannot, git status shows the owner what is left.
func (r *Repo) MendCheckout(name string) {
	_ = r.awaitOwner(writesFiles, time.Now()) // what must not happen under it is refused in its turn
	r.completeSwitch(name)
	_ = r.repairIndex(name)
}

// completeSwitch completes a switch to the branch that kelix has overtaken.
func (r *Repo) completeSwitch(name string) {
	const before, after, most = 5 * time.Second, time.Minute, 4
	switched, headErr := os.Stat(filepath.Join(r.GitDir, head))
	moved, refErr := os.Stat(filepath.Join(r.CommonDir, heads+name))
	if headErr != nil || refErr != nil || moved.ModTime().Sub(switched.ModTime()) > before || switched.ModTime().Sub(moved.ModTime()) > after {
		return
	}
	// Whatever was staged after the switch is the owner's doing.
	if staged, err := os.Stat(filepath.Join(r.GitDir, "index")); err != nil || staged.ModTime().After(switched.ModTime()) {
		return
	}
	if current, err := r.CheckedOut(); err != nil || current != name || r.Operation(name) != "" {
		return
	}
	// Each line is "old new who when", a tab, and the reason.
	moves := strings.Split(readLine(r.CommonDir, "logs", heads+name), "\n")
	var earlier []string // the oldest first, which takes in the most
	for _, move := range moves[max(0, len(moves)-most):] {
		if from, _, _ := strings.Cut(move, " "); !strings.HasSuffix(move, "\t"+noCheckoutReason) {
			earlier = nil
		} else if strings.Trim(from, "0") != "" {
			earlier = append(earlier, from)
		}
	}
	for _, from := range earlier {
		if tip, err := r.Tip(name); err == nil && r.isStagedAt(from, tip) {
			_ = r.write(call{args: []string{"update-index", "-q", "--refresh"}})
			_ = r.write(call{args: []string{"read-tree", "-m", "-u", from, tip}})
			return
		}
	}
}

// isStagedAt reports whether the index has, of all that differs between two
// commits, the first one's version.
func (r *Repo) isStagedAt(from, to string) bool {
	changes, err := r.Compare(from, to)
	if err != nil || len(changes) == 0 {
		return false
	}
	out, err := r.run(call{args: []string{"diff-index", "--cached", "-z", "--name-only", "--no-renames", from, "--"}})
	differing := splitNUL(out)
	return err == nil && !slices.ContainsFunc(changes, func(c guard.Change) bool { return slices.Contains(differing, c.Path) })
}
