package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kelix/planning"
)

// checkInvariants checks what must hold after any round, and counts the tasks that landed.
func (r *soakRound) checkInvariants() int {
	status, history := r.status(r.target...), r.run(0, "git", "log", r.branch, "--format=%B")
	passed := strings.Fields(r.read("../passed"))
	files := strings.Fields(r.run(0, "git", "ls-tree", "--name-only", r.branch))
	for _, task := range status.Tasks {
		if receipts := strings.Count(history, "Kelix-Task: "+task.ID+" "); task.State != planning.Verified || receipts != 1 {
			r.tb.Fatalf("%s is %s, with %d receipts", task.ID, task.State, receipts)
		}
		if !slices.Contains(files, task.ID+".txt") {
			r.tb.Errorf("%s is verified, but its work is not on %s", task.ID, r.branch)
		}
		// The owner's rebases have made new commits of those that landed.
		landed := strings.Fields(r.run(0, "git", "log", "-g", "--format=%H", "--grep-reflog=^kelix", "--grep=^Kelix-Task: "+task.ID+" ", r.branch))
		if len(landed) != 1 {
			r.tb.Fatalf("%s has landed as %v", task.ID, landed)
		}
		code := r.run(0, "sh", "-c", `git ls-tree $1 | grep -v kelix | git hash-object --stdin`, "sh", landed[0])
		if !slices.Contains(passed, strings.TrimSpace(code)) {
			r.tb.Errorf("%s landed as a tree that never passed the checks", task.ID)
		}
	}
	for _, phase := range status.Phases {
		if phase.State != planning.Closed || !strings.Contains(history, "Kelix-Phase: "+phase.ID+" ") {
			r.tb.Errorf("phase %s is %s, or has no receipt", phase.ID, phase.State)
		}
	}
	r.owner.checkEditsKept()
	if out := r.run(0, "git", "fsck", "--no-dangling"); out != "" {
		r.tb.Errorf("git fsck says %s", out)
	}
	if !eventually(func() bool { return len(r.processes()) == 0 }) {
		r.tb.Errorf("processes are left: %q", r.processes())
	}
	return len(status.Tasks)
}

// processes lists those that have the scratch project's environment, where the system tells.
func (s scratch) processes() (found []string) {
	files, _ := filepath.Glob("/proc/[0-9]*/environ") // the pattern is sound
	for _, file := range files {
		if data, _ := os.ReadFile(file); slices.ContainsFunc(strings.Split(string(data), "\x00"), func(entry string) bool {
			return entry == "OUT="+s.out || entry == "HOME="+s.out+"/home" // bubblewrap gets few variables
		}) {
			command, _ := os.ReadFile(filepath.Dir(file) + "/cmdline")
			found = append(found, string(command))
		}
	}
	return found
}
