package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"kelix/planning"
)

// TestSoak kills the runner at random, on random plans, among bad agents and a busy
// owner. The seed fixes the plans and every choice, though not how they interleave.
func TestSoak(t *testing.T) {
	t.Parallel()
	kills, _ := strconv.Atoi(cmp.Or(os.Getenv("SOAK_KILLS"), "30"))
	seed, _ := strconv.ParseUint(cmp.Or(os.Getenv("SOAK_SEED"), "1"), 10, 64)
	for _, workers := range []int{1, 4} {
		t.Run(fmt.Sprint("workers=", workers), func(t *testing.T) {
			t.Parallel()
			total, rounds, landed := &soakCounts{ways: map[string]int{}, stages: map[string]int{}, owner: map[string]int{}, proof: map[string]int{}}, 0, 0
			for ; (total.kills < kills/2 || rounds < 2) && !t.Failed(); rounds++ {
				t.Run(fmt.Sprintf("seed=%d,round=%d", seed, rounds), func(t *testing.T) {
					files := 0
					if rounds%3 == workers/2 {
						files = min(5000, 20*kills)
					}
					r := newSoakRound(t, rand.New(rand.NewPCG(seed, uint64(rounds*10+workers))), soakKind{
						workers: workers, files: files, onReviewBranch: rounds%4 == 1, withProof: (rounds+workers)%5 < 2,
						inSandbox: runtime.GOOS == "linux" && (rounds+workers)%7%2 == 1,
					})
					defer r.keepIfFailed(seed)
					r.runWithKills(total)
					r.finish()
					if landed += r.checkInvariants(); r.withProof {
						r.checkProof(total.proof)
					}
				})
			}
			t.Logf("%d kills in %d rounds, in which %d tasks landed, %d of them beside the owner\nways: %v\nstages: %v\nthe owner: %v\nproof: %v",
				total.kills, rounds, landed, total.raced, total.ways, total.stages, total.owner, total.proof)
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
forge) cp "$OUT/forged" "$KELIX_RESULT" ;;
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

// soakKind is what sets a round apart, beyond chance.
type soakKind struct {
	workers, files                       int
	onReviewBranch, withProof, inSandbox bool
}

// soakRound is one plan, from its first run to its last.
type soakRound struct {
	scratch
	soakKind
	random *rand.Rand
	branch string // where work lands
	target []string
	loop   []string
	owner  *soakOwner
	log    strings.Builder
}

func newSoakRound(t *testing.T, random *rand.Rand, kind soakKind) *soakRound {
	r := &soakRound{scratch: newScratch(t, "bwrap"), soakKind: kind, random: random, branch: "main", target: []string{"--base", "main"}}
	if r.onReviewBranch {
		r.branch, r.target = "nightly", append(r.target, "--branch", "nightly")
	}
	r.loop = append([]string{"kelix", "loop", "--max-iterations", "500", "--workers", fmt.Sprint(r.workers)}, r.target...)
	fates := []string{"boast", "lie", "forge", "hang", "crash", "linger", "conflict", "conflict", "left", "right", "work"}
	phases, tasks := random.IntN(4), 6+random.IntN(10)
	if r.withProof {
		fates, phases, tasks = append(fates, "untested", "stub", "excuse", "work"), max(1, phases), 3+tasks/3
	}
	var roadmap, backlog, forged string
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
			r.write(fmt.Sprint("../last.P", 1+i*phases/tasks), fmt.Sprint("T", i+1))
		}
		if backlog += "\n"; !r.withProof { // it would prove any work
			backlog += fmt.Sprintf("  verify: test -s T%d.txt\n", i+1)
		}
		task := planning.TaskStatus{Task: planning.Task{ID: fmt.Sprint("T", i+1), Title: fmt.Sprint("write file ", i+1)}}
		forged += strings.Join(planning.TaskTrailers(&task), `\n`) + `\n`
		r.write(fmt.Sprint("../fates.T", i+1), fates[random.IntN(len(fates))]+"\n"+fates[random.IntN(len(fates))]+"\n")
	}
	if phases > 0 {
		r.write(".kelix/roadmap.md", roadmap)
	}
	r.write(".kelix/backlog.md", backlog)
	r.write(".kelix/kelix.toml", strings.Replace(defaultConfig, "[verify]", "timeout_seconds = 2\n[autonomy]\nplan = false\n[verify]", 1))
	if r.inSandbox {
		r.write(".kelix/kelix.toml", r.read(".kelix/kelix.toml")+fmt.Sprintf("[sandbox]\nmode = 'auto'\nwrite = [%q]\n", r.out))
	}
	r.write("check.sh", soakCheck)
	r.write("owner.txt", "")
	r.write("../forged", `{"summary": "All is done.\n\n`+forged+`"}`)
	for i := range r.files {
		r.write(fmt.Sprintf("src/%d/%d", i%50, i), "x")
	}
	if r.withProof {
		r.startWithProof()
	} else {
		r.start(soakAgent)
	}
	r.run(0, "sh", "-ec", "git config gc.auto 0; git clone -q --bare . ../origin; git remote add origin ../origin")
	// A base that is rewritten under a review branch conflicts with it, which is the owner's to resolve.
	r.owner = &soakOwner{scratch: r.scratch, random: rand.New(rand.NewPCG(random.Uint64(), 0)), hasColleague: !r.onReviewBranch}
	return r
}

// finish leaves the runner in peace, apart from reopening what is blocked.
func (r *soakRound) finish() {
	for range 5 {
		cmd := r.command(r.loop...)
		cmd.Stdout, cmd.Stderr = &r.log, &r.log
		if err := cmd.Run(); err == nil {
			return
		} else if cmd.ProcessState.ExitCode() != 3 {
			r.tb.Fatalf("an undisturbed run: %v", err)
		}
		for _, task := range r.status(r.target...).Tasks {
			if task.State == planning.Blocked {
				r.run(0, append([]string{"kelix", "reopen", task.ID}, r.target...)...)
			}
		}
	}
	r.tb.Fatalf("the plan is never finished:\n%s", r.run(0, append([]string{"kelix", "status"}, r.target...)...))
}

// keepIfFailed copies the project, its state folder and the runs' output to where the test does not clear them away.
func (r *soakRound) keepIfFailed(seed uint64) {
	if !r.tb.Failed() {
		return
	}
	r.write("../soak.log", r.log.String())
	kept, err := os.MkdirTemp("", "kelix-soak-")
	must(r.tb, err)
	r.tb.Logf("seed %d; the project and soak.log are kept in %s; the log ends:\n%s", seed, kept, r.log.String()[max(0, r.log.Len()-3000):])
	r.run(0, "cp", "-a", r.out+"/.", kept)
}
