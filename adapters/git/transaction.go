package git

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kelix/adapters/proc"
	"kelix/loop/branch"
	"kelix/loop/fault"
)

// transactionScript holds the index's lock and the branch's. On a first line of input it
// runs its arguments, which turn a draft into the index, and moves the branch. At the end
// of its input it unlocks, unless removeLock has. Being a process of its own, it does all
// of that or none, and leaves no lock behind, however kelix is killed.
const transactionScript = `exec 2>&1
trap '' HUP INT TERM
trap exit PIPE
index=$1 draft=$2 change=$3 PATH=$PATH:/usr/bin:/bin
shift 3
set -C
true > "$index.lock" || exit 73
trap 'rm -f "$draft" "$index.lock"' EXIT
echo locked
{
	printf '%s\n' start "$change" prepare
	read -r _ && GIT_INDEX_FILE=$draft "$@" < /dev/null >&2 && echo commit
} | { git -c core.hooksPath=/dev/null update-ref -m kelix --stdin; echo ended; }
read -r mark && [ -n "$mark" ] || exit
read -r _
read -r found < "$index.lock" && [ "$found" = "$mark" ] || trap - EXIT`

const cannotLock = 73

// transaction changes a checkout's index, its files and its branch as one.
type transaction struct {
	repo   *Repo
	move   branchMove
	input  *os.File
	lines  *bufio.Scanner
	stderr string // all but the script's own words
	ended  chan struct{}
	exit   proc.Output
	err    error

	metOwner bool   // a git command of the owner's was running when the index was locked
	old      []byte // the index, as it was then
	oldTime  time.Time
	oldStamp string

	committed bool
}

// branchMove is a branch's way from one commit to another, which may be the same.
type branchMove struct{ name, from, to string }

var errOwnerAtWork = errors.New("a git command of the owner's has started")

// transact runs do with the locks held, at a moment when the checkout is on the
// branch, that is at its old commit, and the owner's git is not at work. A commit
// of the transaction runs git read-tree with the given arguments, if there are any.
func (r *Repo) transact(move branchMove, readTree []string, do func(*transaction) error) error {
	for began := time.Now(); ; {
		err := retryWhileLocked(func() error {
			if err := r.awaitOwner(writesIndex, began); err != nil {
				return err
			}
			t, err := r.begin(move, readTree)
			if err != nil {
				return err
			}
			defer t.unlock()
			if err := t.open(); err != nil {
				return err
			}
			return do(t)
		})
		if !errors.Is(err, errOwnerAtWork) {
			return err
		}
		if time.Since(began) > ownerTimeout {
			return fault.New(fault.Later, "git commands keep starting in "+r.Top, "finished work is kept, and the next run goes on")
		}
	}
}

func (r *Repo) indexFile() string { return filepath.Join(r.GitDir, "index") }
func (r *Repo) draftFile() string { return r.indexFile() + ".kelix" }

// begin returns with both locks held.
func (r *Repo) begin(move branchMove, readTree []string) (*transaction, error) {
	scriptIn, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	output, scriptOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, scriptIn.Close(), input.Close())
	}
	change := fmt.Sprintf("update %s %s %s", heads+move.name, move.to, move.from)
	if move.to == move.from {
		change = fmt.Sprintf("verify %s %s", heads+move.name, move.from)
	}
	tool := r.tool(call{args: slices.Concat([]string{"read-tree", "--index-output=" + r.indexFile()}, readTree), writes: true, env: []string{"LC_ALL=C"}})
	if readTree == nil {
		tool.Args = []string{"mv", "-f", r.draftFile(), r.indexFile()}
	}
	tool.Args = slices.Concat([]string{"/bin/sh", "-c", transactionScript, "kelix", r.indexFile(), r.draftFile(), change}, tool.Args)
	tool.From, tool.To = scriptIn, scriptOut
	t := &transaction{repo: r, move: move, input: input, lines: bufio.NewScanner(output), ended: make(chan struct{})}
	go func() {
		t.exit, t.err = proc.Capture(tool)
		scriptIn.Close()
		scriptOut.Close()
		t.ended <- struct{}{}
		output.Close()
	}()
	if t.readUntil("locked") {
		t.metOwner = len(r.ownerCommands(writesIndex)) > 0 // while git starts, and locks the branch
		if t.readUntil("prepare: ok") {
			return t, nil
		}
	}
	t.unlock()
	switch {
	case t.err != nil:
		return nil, t.err
	case t.exit.Code < 0 && t.stderr == "": // a signal for kelix, in the moment before the script had a session
		return nil, errOwnerAtWork
	case t.exit.Code == cannotLock && strings.Contains(t.stderr, "exist"):
		t.stderr = fmt.Sprintf("Unable to create '%s.lock': File exists", r.indexFile())
	}
	return nil, cmp.Or(r.expect(move.name, move.from), t.failure("update-ref"))
}

// readUntil reads up to a line, and is false if the transaction ends without it.
func (t *transaction) readUntil(wanted string) bool {
	for t.lines.Scan() {
		switch line := t.lines.Text(); line {
		case wanted:
			return true
		case "ended":
			return false
		case "start: ok":
		default:
			t.stderr += line + "\n"
		}
	}
	return false
}

func (t *transaction) failure(command string) error {
	return failureOf(command, proc.Output{Stderr: t.stderr, Code: 1})
}

// open looks again, now that nothing can change, and makes the draft.
func (t *transaction) open() error {
	r, move := t.repo, t.move
	if t.metOwner {
		return errOwnerAtWork
	}
	if current, err := r.CheckedOut(); err != nil || current != move.name || r.operationOn(move.name) != "" {
		return cmp.Or(err, branch.ErrMoved)
	}
	os.Remove(r.draftFile() + ".lock") // only the holder of the index's lock has a draft
	var err error
	t.oldStamp = indexStamp(r.GitDir)
	t.old, t.oldTime, err = copyIndex(r.indexFile(), r.draftFile())
	return err
}

// copyIndex keeps the time of change, by which git judges what an index knows.
func copyIndex(from, to string) (data []byte, changed time.Time, err error) {
	os.Remove(to)
	file, err := os.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, changed, nil
	} else if err != nil {
		return nil, changed, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, changed, err
	}
	if data, err = io.ReadAll(file); err != nil {
		return nil, changed, err
	}
	return data, info.ModTime(), writeIndex(to, data, info.ModTime())
}

func writeIndex(file string, data []byte, changed time.Time) error {
	return cmp.Or(os.WriteFile(file, data, 0o666), os.Chtimes(file, changed, changed))
}

// draft returns the index that a commit puts in place of the owner's.
func (t *transaction) draft() ownerIndex { return ownerIndex{repo: t.repo, file: t.repo.draftFile()} }

// commit reports whether the branch has moved. If not, the index is as it was.
func (t *transaction) commit() bool {
	r := t.repo
	if _, err := t.input.WriteString("\n"); err == nil && t.readUntil("commit: ok") {
		// A command that started under the lock may have read the old index. It must meet
		// the lock, or it would write that back.
		r.awaitRunning(writesIndex)
		t.committed = true
		return true
	}
	if indexStamp(r.GitDir) != t.oldStamp && t.old != nil && writeIndex(r.draftFile(), t.old, t.oldTime) == nil {
		_ = os.Rename(r.draftFile(), r.indexFile()) // the failure is the error to report
	}
	return false
}

// removeLock saves the script a process. It marks the lock and names the mark first,
// so that the script can tell whether kelix was killed before it had removed the lock.
func (t *transaction) removeLock() {
	lock, mark := t.repo.indexFile()+".lock", fmt.Sprintln("kelix", os.Getpid())
	file, err := os.OpenFile(lock, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return
	}
	_, err = file.WriteString(mark)
	if cmp.Or(err, file.Close()) != nil {
		return
	}
	if _, err := t.input.WriteString(mark); err == nil {
		os.Remove(t.repo.draftFile())
		os.Remove(lock)
	}
}

func (t *transaction) unlock() {
	if t.committed {
		t.removeLock()
	}
	t.input.Close()
	for t.lines.Scan() { // the script must not block on what it has yet to say
	}
	<-t.ended
}
