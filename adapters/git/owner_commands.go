package git

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"kelix/adapters/proc"
	"kelix/loop/fault"
)

// Git's locks do not keep kelix and the owner apart: commit, merge, stash and reset
// read the index before they lock it, and pull and rebase lock it one step at a time.
// So kelix also looks for the owner's commands themselves.
var (
	switchesBranch = []string{"switch", "checkout"}
	writesFiles    = slices.Concat(switchesBranch, strings.Fields("am apply bisect cherry-pick merge mv pull read-tree rebase reset restore revert rm sparse-checkout stash"))
	writesIndex    = slices.Concat(writesFiles, strings.Fields("add commit stage update-index"))
)

var ownerTimeout = 20 * time.Second

// StopWaitingWith ends any wait for the owner's git commands when the context ends.
func (r *Repo) StopWaitingWith(ctx context.Context) { r.waiting = ctx }

// ownerCommands lists those of the git commands that are running in the checkout.
func (r *Repo) ownerCommands(names []string) []proc.Other {
	return slices.DeleteFunc(proc.Others("git", r.Top), func(p proc.Other) bool { return !slices.Contains(names, commandOf(p.Args)) })
}

// commandOf returns the command that git's arguments name. Git runs what an alias
// stands for as a process of its own.
func commandOf(args []string) string {
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case slices.Contains([]string{"-c", "-C", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source"}, arg):
			i++
		case arg == "stash" && i+1 < len(args) && (args[i+1] == "list" || args[i+1] == "show"): // these sit in a pager
			return arg + " " + args[i+1]
		case !strings.HasPrefix(arg, "-"):
			return arg
		}
	}
	return ""
}

// awaitOwner returns once none of the commands is running in the checkout, or
// else a fault. It waits only once for any one process.
func (r *Repo) awaitOwner(names []string, began time.Time) error {
	for pause := 2 * time.Millisecond; ; pause = min(pause+time.Millisecond, 50*time.Millisecond) {
		running := r.ownerCommands(names)
		if len(running) == 0 {
			return nil
		}
		first := running[0]
		what := fmt.Sprintf("git %s (process %d)", commandOf(first.Args), first.PID)
		switch {
		case first.Age > staleAfter:
			return fault.New(fault.Owner, fmt.Sprintf("%s has been running in %s for over %.0f minutes", what, r.Top, staleAfter.Minutes()), "finish or end it; finished work is kept for the next run")
		case r.givenUpOn[first.PID] || time.Since(began) > ownerTimeout:
			for _, p := range running {
				r.givenUpOn[p.PID] = true
			}
			return fault.New(fault.Later, what+" is at work in "+r.Top, "finished work is kept, and the next run goes on")
		case r.waiting != nil && r.waiting.Err() != nil:
			return context.Cause(r.waiting)
		}
		time.Sleep(pause)
	}
}

// awaitRunning lets the commands that are running now come to their end, for a short while.
func (r *Repo) awaitRunning(names []string) {
	running := r.ownerCommands(names)
	for began := time.Now(); len(running) > 0 && time.Since(began) < lockTimeout; {
		time.Sleep(2 * time.Millisecond)
		running = slices.DeleteFunc(r.ownerCommands(names), func(p proc.Other) bool {
			return !slices.ContainsFunc(running, func(earlier proc.Other) bool { return earlier.PID == p.PID })
		})
	}
}
