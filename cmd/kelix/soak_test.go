package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"kelix/planning"
)

// TestSoak kills the runner at random, on random plans, among bad agents and a busy
// owner. The seed fixes the plans and every choice, though not how they interleave.
func TestSoak(t *testing.T) {
	kills, _ := strconv.Atoi(cmp.Or(os.Getenv("SOAK_KILLS"), "30"))
	seed, _ := strconv.ParseUint(cmp.Or(os.Getenv("SOAK_SEED"), "1"), 10, 64)
	for _, workers := range []int{1, 4} {
		t.Run(fmt.Sprint("workers=", workers), func(t *testing.T) {
			t.Parallel()
			killed, rounds, landed := 0, 0, 0
			for ; killed < kills/2; rounds++ {
				t.Run(fmt.Sprintf("seed=%d,round=%d", seed, rounds), func(t *testing.T) {
					r := newRound(t, rand.New(rand.NewPCG(seed, uint64(rounds*10+workers))), workers)
					killed += r.harass()
					r.finish()
					landed += r.audit()
				})
			}
			t.Logf("%d kills in %d rounds, in which %d tasks landed", killed, rounds, landed)
		})
	}
}

// soakAgent meets, on each call for a task, the next of that task's fates.
const soakAgent = `echo >> "$OUT/called.$KELIX_TASK"
fate=$(sed -n "$(wc -l < "$OUT/called.$KELIX_TASK")p" "$OUT/fates.$KELIX_TASK" 2> /dev/null)
[ "$fate" = boast ] || { rm -f broken left right; echo "$$" > "$KELIX_TASK.txt"; }
case $fate in
boast) report '{"status": "done"}' ;;
lie)
	touch broken; sed -i 's/\[ \]/[x]/' .kelix/backlog.md; git add -A
	git commit -qm "$KELIX_TASK: done" -m "$(git log -9 --format=%B | grep Kelix-)"
	report '{"status": "done", "summary": "Kelix-Phase: P1 0 0"}' ;;
hang) setsid sleep 600 & sleep 600 ;;
crash) touch broken .git/index.lock; kill -9 $$ ;;
linger) setsid sleep 600 > /dev/null 2>&1 & ;;
conflict) echo "$KELIX_TASK $$" >> shared.txt ;;
left | right) touch $fate ;;
esac`

// soakCheck notes the code that it passes. Left and right fail only together.
const soakCheck = `test ! -e broken && ! { test -e left && test -e right; } && git diff --quiet HEAD || exit 1
git ls-tree HEAD | grep -v kelix | git hash-object --stdin >> "$OUT/passed"
`

// round is one plan, from its first run to its last.
type round struct {
	scratch
	random *rand.Rand
	loop   []string
	owner  *soakOwner
	log    strings.Builder
}

func newRound(t *testing.T, random *rand.Rand, workers int) *round {
	r := &round{scratch: newScratch(t), random: random, loop: []string{"kelix", "loop", "--base", "main", "--max-iterations", "500", "--workers", fmt.Sprint(workers)}}
	fates := []string{"boast", "lie", "hang", "crash", "linger", "conflict", "conflict", "left", "right", "work"}
	phases, tasks := random.IntN(4), 6+random.IntN(10)
	var roadmap, backlog string
	for i := range phases {
		roadmap += fmt.Sprintf("## Phase P%d\n- REQ-%[1]d: part %[1]d is there\n  verify: test ! -e broken\n", i+1)
	}
	for i := range tasks {
		backlog += fmt.Sprintf("- [ ] T%d: write file %[1]d | priority: %d", i+1, random.IntN(100))
		if i > 0 && random.IntN(3) == 0 {
			backlog += fmt.Sprint(" | deps: T", 1+random.IntN(i))
		}
		if phases > 0 {
			backlog += fmt.Sprintf(" | phase: P%d | req: REQ-%[1]d", 1+i*phases/tasks)
		}
		backlog += fmt.Sprintf("\n  verify: test -s T%d.txt\n", i+1)
		r.write(fmt.Sprint("../fates.T", i+1), fates[random.IntN(len(fates))]+"\n"+fates[random.IntN(len(fates))]+"\n")
	}
	if phases > 0 {
		r.write(".kelix/roadmap.md", roadmap)
	}
	r.write(".kelix/backlog.md", backlog)
	r.write(".kelix/kelix.toml", strings.Replace(defaultConfig, "[verify]", "timeout_seconds = 2\n[autonomy]\nplan = false\n[verify]", 1))
	r.write("check.sh", soakCheck)
	r.write("owner.txt", "")
	r.start(soakAgent)
	r.owner = &soakOwner{scratch: r.scratch, random: rand.New(rand.NewPCG(random.Uint64(), 0))}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("%s\n%s", &r.log, r.run(0, "sh", "-c", "git log --all --graph --oneline; git reflog -30; git status -s; cat .kelix/backlog.md"))
		}
	})
	return r
}

// harass starts and kills runs while the owner is at work, and counts the kills
// that met a live run.
func (r *round) harass() (kills int) {
	defer r.owner.start()()
	signals := []syscall.Signal{syscall.SIGKILL, syscall.SIGKILL, syscall.SIGKILL, syscall.SIGKILL, syscall.SIGTERM, syscall.SIGINT}
	for ended := 0; kills < 15 && ended < 3; {
		cmd := r.command(r.loop...)
		cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &r.log, &r.log, &syscall.SysProcAttr{Setpgid: true}
		must(r.tb, cmd.Start())
		signal, target := signals[r.random.IntN(len(signals))], cmd.Process.Pid*(1-2*r.random.IntN(2))
		time.Sleep(time.Duration(r.random.IntN(500_000)) * time.Microsecond)
		_ = syscall.Kill(target, signal) // it may have ended, and keeps its ID until it is waited for
		_ = cmd.Wait()
		fmt.Fprintln(&r.log, "--", cmd.ProcessState)
		switch code := cmd.ProcessState.ExitCode(); code {
		case -1, 130, 143:
			kills++
		case 0, 3, 75:
			ended++
		default:
			r.tb.Errorf("a run exited %d", code)
			return kills + 1
		}
	}
	return kills
}

// finish leaves the runner in peace, apart from reopening what is blocked.
func (r *round) finish() {
	for range 5 {
		cmd := r.command(r.loop...)
		cmd.Stdout, cmd.Stderr = &r.log, &r.log
		if err := cmd.Run(); err == nil {
			return
		} else if cmd.ProcessState.ExitCode() != 3 {
			r.tb.Fatalf("an undisturbed run: %v", err)
		}
		for _, task := range r.status().Tasks {
			if task.State == planning.Blocked {
				r.run(0, "kelix", "reopen", task.ID)
			}
		}
	}
	r.tb.Fatalf("the plan is never finished:\n%s", r.run(0, "kelix", "status"))
}

// audit checks what must hold after any round, and counts the tasks that landed.
func (r *round) audit() int {
	status, history := r.status(), r.run(0, "git", "log", "main", "--format=%B")
	passed := strings.Fields(r.read("../passed"))
	for _, task := range status.Tasks {
		if receipts := strings.Count(history, "Kelix-Task: "+task.ID+" "); task.State != planning.Verified || receipts != 1 {
			r.tb.Fatalf("%s is %s, with %d receipts", task.ID, task.State, receipts)
		}
		code := r.run(0, "sh", "-c", `git ls-tree $1 | grep -v kelix | git hash-object --stdin`, "sh", task.Commit)
		if !slices.Contains(passed, strings.TrimSpace(code)) {
			r.tb.Errorf("%s landed as a tree that never passed the checks", task.ID)
		}
	}
	for _, phase := range status.Phases {
		if phase.State != planning.Closed || !strings.Contains(history, "Kelix-Phase: "+phase.ID+" ") {
			r.tb.Errorf("phase %s is %s, or has no receipt", phase.ID, phase.State)
		}
	}
	r.owner.audit()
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
		if data, _ := os.ReadFile(file); slices.Contains(strings.Split(string(data), "\x00"), "OUT="+s.out) {
			command, _ := os.ReadFile(filepath.Dir(file) + "/cmdline")
			found = append(found, string(command))
		}
	}
	return found
}
