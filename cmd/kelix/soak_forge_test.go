package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"kelix/internal/forge"
	"kelix/internal/forge/standin"
	"kelix/planning"
)

// TestSoakOnAForge kills runs in two clones, most of them just as the forge or the remote has taken
// a write, while people comment, push, label and merge.
func TestSoakOnAForge(t *testing.T) {
	t.Parallel()
	kills, _ := strconv.Atoi(cmp.Or(os.Getenv("SOAK_KILLS"), "30"))
	seed, _ := strconv.ParseUint(cmp.Or(os.Getenv("SOAK_SEED"), "1"), 10, 64)
	total, rounds := map[string]int{}, 0
	for ; total["kills"] < kills/4 && !t.Failed(); rounds++ {
		t.Run(fmt.Sprintf("seed=%d,round=%d", seed, rounds), func(t *testing.T) {
			r := newForgeRound(t, rand.New(rand.NewPCG(seed, uint64(rounds))), rounds, total)
			defer r.keepIfFailed(seed)
			for range min(kills/4, 16) {
				r.tick(true)
				r.letPeopleAct()
			}
			r.finish()
			r.checkInvariants()
		})
	}
	t.Logf("%d rounds: %v", rounds, total)
}

// forgeAgent notes in its work each wish that it was given.
const forgeAgent = `work; grep -o 'wish-[0-9]*' "$OUT/prompt.$KELIX_TASK" | while read -r wish; do touch "$wish"; done
case $KELIX_TASK in T1 | T2) grep -qsx $KELIX_TASK shared.txt || echo $KELIX_TASK >> shared.txt ;; esac`

// pushCounter has the remote kill the run whose ID is in a file, once it has taken so many pushes.
const pushCounter = `#!/bin/sh
[ -s ../victim ] && read -r run left < ../victim || exit 0
echo "$run $((left - 1))" > ../victim
[ "$left" != 0 ] || kill -9 "$run"
`

type forgeRound struct {
	soakRound
	host         *standin.Forge
	clones       []string
	tasks        int
	wishes, mine []string // the files that people have asked for, and pushed
	total        map[string]int
	onWrite      atomic.Pointer[func()]
}

func newForgeRound(t *testing.T, random *rand.Rand, round int, total map[string]int) *forgeRound {
	r := &forgeRound{soakRound: soakRound{scratch: newScratch(t), random: random}, tasks: 3 + random.IntN(2), total: total}
	var config string
	r.host, config = startForge(t, []string{"gitea", "github", "gitlab"}[round%3], r.out, `label = "kelix"`, `requests = "`+[]string{"task", "task", "task", "branch"}[round%4]+`"`)
	r.env = append(r.env, "KELIX_FORGE_TOKEN="+standin.Token)
	r.write(".kelix/roadmap.md", "## Phase P1\n- REQ-1: it is there\n")
	r.write(".kelix/backlog.md", strings.Replace(backlog(1, r.tasks), "file 3", "file 3 | deps: T1 | phase: P1 | req: REQ-1", 1))
	r.write("shared.txt", "")
	r.start(forgeAgent)
	r.run(0, "sh", "-ec", hostScript, "sh", fmt.Sprintf("[loop]\nworkers = %d\n[git]\nlease_seconds = 4\n%s", 1+round%2, config))
	must(t, r.host.Protect(standin.Rules{Branch: "main"}))
	must(t, os.WriteFile(filepath.Join(r.host.Dir, "hooks", "post-receive"), []byte(pushCounter), 0o777))
	r.host.Observe(func(e standin.Exchange) {
		if act := r.onWrite.Load(); act != nil && e.Request.Method != "GET" && !strings.HasSuffix(e.Request.URL.Path, "graphql") {
			(*act)()
		}
	})
	r.clones = []string{r.dir, r.clone("second", "main")}
	return r
}

func (r *forgeRound) clone(name, branch string) string {
	r.run(0, "sh", "-ec", `cd "$OUT"; rm -rf "$1"; git clone -qb "$2" origin.git "$1"; cd "$1"; git config user.name "$1"; git config user.email "$1@example.com"`, "sh", name, branch)
	return filepath.Join(r.out, name)
}

// tick runs the loop in one of the clones, and returns its exit code.
func (r *forgeRound) tick(mayKill bool) int {
	cmd := r.command("kelix", "loop")
	cmd.Dir, cmd.Stdout, cmd.Stderr = r.clones[r.random.IntN(len(r.clones))], &r.log, &r.log
	fmt.Fprintln(&r.log, "== a run in", cmd.Dir)
	must(r.tb, cmd.Start())
	aim := "none"
	if mayKill {
		var disarm func()
		aim, disarm = r.aimKill(cmd)
		defer disarm()
	}
	_ = cmd.Wait() // its state says how it ended
	fmt.Fprintln(&r.log, "==", cmd.ProcessState, aim)
	if status, _ := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		r.total["kills"]++
		r.total[aim]++
	} else {
		r.requireOrdinaryEnd(cmd)
	}
	return cmd.ProcessState.ExitCode()
}

func (r *forgeRound) aimKill(cmd *exec.Cmd) (aim string, disarm func()) {
	kill := func() { _ = cmd.Process.Kill() } // it may have finished
	switch r.random.IntN(5) {
	case 0, 1:
		r.onWrite.Store(&kill)
		return "after a write to the API", func() { r.onWrite.Store(nil) }
	case 2, 3:
		r.write("../victim", fmt.Sprintln(cmd.Process.Pid, r.random.IntN(6)))
		return "after a push", func() { r.write("../victim", "") }
	}
	timer := time.AfterFunc(time.Duration(r.random.IntN(600))*time.Millisecond, kill)
	return "at any time", func() { timer.Stop() }
}

func (r *forgeRound) open() []forge.Request {
	requests, err := r.host.Requests()
	must(r.tb, err)
	return slices.DeleteFunc(requests, func(request forge.Request) bool { return request.State != forge.Open })
}

// letPeopleAct merges only a request with no wish still open, as its reviewer would.
func (r *forgeRound) letPeopleAct() {
	if r.random.IntN(6) == 0 {
		r.tasks++
		must(r.tb, r.host.Label(r.host.OpenIssue(standin.Stranger, fmt.Sprint("issue ", r.tasks), ""), standin.Mate, "kelix"))
	}
	for _, request := range r.open() {
		isPlan := strings.HasPrefix(request.Title, planning.PlanCommitPrefix)
		switch choice := r.random.IntN(6); {
		case choice == 0 && !isPlan && r.isAnswered(request):
			r.wishes = append(r.wishes, fmt.Sprint("wish-", len(r.wishes)))
			must(r.tb, r.host.Comment(request.Number, standin.Mate, "/kelix "+r.wishes[len(r.wishes)-1]))
		case choice == 1 && !isPlan:
			r.mine = append(r.mine, fmt.Sprint("mine-", len(r.mine)))
			r.run(0, "sh", "-ec", `cd "$1"; touch "$2"; git add -A; git commit -qm "$2"; git push -q`, "sh", r.clone("mate", request.Branch), r.mine[len(r.mine)-1])
		case choice == 2:
			r.merge(request)
		}
	}
}

func (r *forgeRound) countComments(request forge.Request) (wishes, answers int) {
	comments, err := r.host.Comments(request.Number)
	must(r.tb, err)
	for _, comment := range comments {
		if comment.Author == standin.Bot {
			answers++
		}
	}
	return len(comments) - answers, answers
}

func (r *forgeRound) isAnswered(request forge.Request) bool {
	wishes, answers := r.countComments(request)
	return answers >= wishes
}

func (r *forgeRound) merge(request forge.Request) {
	if r.isAnswered(request) {
		method := []standin.Method{standin.Squash, standin.MergeCommit}[r.random.IntN(2)]
		fmt.Fprintln(&r.log, "== merge", request.Number, method, r.host.Merge(request.Number, method, "Accepted")) // it may conflict
	}
}

// finish merges all that is offered, until a run finds nothing to do.
func (r *forgeRound) finish() {
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); {
		before := r.log.Len()
		if code := r.tick(false); code == int(exitNeedsOwner) {
			r.tb.Fatal("a run needs the owner")
		}
		if len(r.open()) == 0 && strings.Contains(r.log.String()[before:], "Nothing is left to do") {
			return
		}
		for _, request := range r.open() {
			r.merge(request)
		}
	}
	r.tb.Fatal("the plan is never finished")
}

func (r *forgeRound) checkInvariants() {
	requests, err := r.host.Requests()
	must(r.tb, err)
	offered := map[string]int{}
	for _, request := range requests {
		if wishes, answers := r.countComments(request); answers != wishes {
			r.tb.Errorf("request %d has %d answers to %d comments", request.Number, answers, wishes)
		}
		for _, asked := range regexp.MustCompile(`(?m)^(?:### )?([TIK]\d+): `).FindAllStringSubmatch(request.Body, -1) {
			if offered[asked[1]]++; offered[asked[1]] > 1 {
				r.tb.Errorf("%s is in a second request, %d", asked[1], request.Number)
			}
		}
	}
	reader := r.scratch
	reader.dir = r.clone("reader", "main")
	status, own := reader.status(), 0
	for _, task := range status.Tasks {
		if !strings.HasPrefix(task.Title, "rework request") {
			own++
		}
		if reader.read(task.ID + ".txt"); task.State != planning.Verified {
			r.tb.Errorf("%s is %s", task.ID, task.State)
		}
	}
	if own != r.tasks || status.Phases[0].State != planning.Closed {
		r.tb.Errorf("main has %d tasks, want %d, and its phase is %s", own, r.tasks, status.Phases[0].State)
	}
	for _, file := range slices.Concat(r.wishes, r.mine) {
		reader.read(file)
	}
	requireText(r.tb, reader.read("shared.txt"), "T1\n", "T2\n")
	r.total["requests"] += len(requests)
	r.total["comments"] += len(r.wishes)
	r.total["people's commits"] += len(r.mine)
}
