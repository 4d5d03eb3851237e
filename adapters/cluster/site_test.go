package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"kelix/adapters/git"
	"kelix/loop/branch"
	"kelix/loop/fault"
	"kelix/loop/site"
)

func TestWorkTravelsBothWays(t *testing.T) {
	for name, c := range map[string]struct{ flags, then, log string }{
		"plain":   {log: "second\nfirst"},
		"SHA-256": {flags: "--object-format=sha256", log: "second\nfirst"},
		"shallow": {then: "git rev-parse HEAD > .git/shallow", log: "second"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newFixture(t, c.flags)
			r.sh(c.then + "\necho '*.tmp' >> .git/info/exclude")
			refs := r.sh("git for-each-ref")
			s, w := r.ready("printf 'Welcome\\nno newline'; " + onNode)
			equal(t, strings.HasPrefix(w.Dir(), r.out+"/node/") && strings.HasSuffix(w.Dir(), "/shop"), true)
			equal(t, r.run(s, w, "git log --format=%s; git describe; git config user.name"), c.log+"\nv1\nOwner")
			r.run(s, w, "echo two > a.txt; echo > left.tmp; mkdir many; for i in $(seq 150); do echo $i > many/$i; done")
			tree, err := w.Snapshot()
			must(t, err)
			equal(t, r.sh("git show "+tree+":a.txt "+tree+":many/150; git ls-tree --name-only "+tree), "two\n150\n.gitignore\na.txt\nmany")
			equal(t, r.sh("git for-each-ref"), refs)

			state, check := r.tip(), s.Worktree("check")
			state.Tree = r.sh("echo three > b.txt; git add b.txt; git write-tree")
			must(t, check.Prepare(state, nil))
			r.run(s, check, "echo spoilt > b.txt")
			must(t, check.Restore())
			equal(t, r.run(s, check, "cat b.txt"), "three")
		})
	}
}

func TestOnlyNewObjectsTravel(t *testing.T) {
	r := newFixture(t, "")
	r.sh("head -c 1000000 /dev/urandom > large; git add -A; git commit -qm large")
	var sites [3]site.Site
	var starting sync.WaitGroup
	for i := range sites {
		sites[i] = r.open(t.Context(), `tee -a "$OUT/sent" | `+onNode, i+1)
		state := r.tip()
		starting.Go(func() { equal(t, sites[i].Worktree("agent").Prepare(state, nil), nil) })
	}
	starting.Wait()
	dir := sites[0].Worktree("agent").Dir()
	equal(t, dir == sites[1].Worktree("agent").Dir(), false)
	r.run(sites[0], sites[0].Worktree("agent"), "echo kept > .env")
	sites[0].Close()

	r.sh("echo new > b.txt; git add -A; git commit -qm new")
	s, w := r.ready(`tee -a "$OUT/sent" | ` + onNode)
	equal(t, r.run(s, w, "cat .env b.txt"), "kept\nnew")
	state := r.tip()
	state.Tree = r.sh("echo newer > b.txt; git add -A; git write-tree")
	must(t, w.Prepare(state, nil))
	sent, err := os.Stat(r.out + "/sent")
	must(t, err)
	if sent.Size() > 1_500_000 {
		t.Errorf("%d bytes were sent, which is the large file more than once", sent.Size())
	}
}

func TestSetupAndCopies(t *testing.T) {
	r := newFixture(t, "")
	r.sh("echo A=1 > .env; ln -s .env link")
	s := r.open(t.Context(), onNode, 1)
	w, state := s.Worktree("check"), r.tip()
	state.Copy, state.Setup = []string{".env", "link"}, []string{"install"}
	broken := errors.New("it is broken")
	equal(t, w.Prepare(state, func() error { return broken }), broken)
	equal(t, r.run(s, w, "cat a.txt"), "one")
	var seen string
	setup := func() error {
		seen += r.run(s, w, "cat link")
		return nil
	}
	must(t, w.Prepare(state, setup))
	r.sh("echo A=22 > .env")
	must(t, w.Prepare(state, setup))
	equal(t, seen, "A=1")
	equal(t, r.run(s, w, "cat .env"), "A=22")
}

func TestWorkersSecretsStayThere(t *testing.T) {
	r := newFixture(t, "")
	s, w := r.ready(onNode)
	const owners = "- [ ] T1: refuse sk-aaaaaaaaaaaaaaaaaaaaaaaa \xff\n"
	must(t, w.PutPlan(branch.Files{"backlog.md": {Text: owners}}))
	job := r.job(w, `echo "$KELIX_TASK $NODE_KEY"; echo "$NODE_KEY" | tee leak >> .kelix/backlog.md
		echo '{"summary": "'$NODE_KEY'", "findings": ["'$NODE_KEY'"], "contract_changed": true}' > "$KELIX_RESULT"`)
	var out strings.Builder
	var said string
	job.Output, job.Progress = &out, func(p site.Progress) bool {
		said += p.Said
		return true
	}
	result, err := s.RunAgent(t.Context(), job)
	must(t, err)
	equal(t, fmt.Sprintln(result.Ending, result.Summary, result.Findings[0].Text, result.ContractChanged), "done [redacted] [redacted] true\n")
	equal(t, out.String()+said, "T1 [redacted]\nT1 [redacted]")
	plan, err := w.Plan()
	must(t, err)
	equal(t, plan.Backlog(), owners+"[redacted]\n")
	if _, err := w.Snapshot(); err == nil || !strings.Contains(err.Error(), "NODE_KEY") {
		t.Errorf("a file with the secret gave %v", err)
	}
}

func TestAgentIsStopped(t *testing.T) {
	r := newFixture(t, "")
	s, w := r.ready(onNode)
	job := r.job(w, `echo $$ > "$OUT/pid"; echo started; exec sleep 300`)
	job.Progress = func(p site.Progress) bool { return p.Said == "" }
	result, err := s.RunAgent(t.Context(), job)
	must(t, err)
	equal(t, result.Ending, site.OverBudget)
	equal(t, alive(r.pid("pid")), false)

	ctx, cancel := context.WithCancelCause(t.Context())
	interrupt := errors.New("interrupted")
	job.Progress = func(p site.Progress) bool {
		if p.Said != "" {
			cancel(interrupt)
		}
		return true
	}
	_, err = s.RunAgent(ctx, job)
	equal(t, err, interrupt)
	equal(t, alive(r.pid("pid")), false)
	equal(t, r.run(s, w, "cat a.txt"), "one")
}

func TestFaults(t *testing.T) {
	r := newFixture(t, "")
	requireFault := func(err error, part string) {
		t.Helper()
		if !fault.Is(err, fault.Setup) || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want a fault of the set-up with %q", err, part)
		}
	}
	s, w := r.ready(onNode)
	job := r.job(w, "")
	job.Config.Command = "no-such-agent"
	_, err := s.RunAgent(t.Context(), job)
	requireFault(err, "no-such-agent is not on PATH")
	prepare := func(launcher string) error {
		return r.open(t.Context(), launcher, 1).Worktree("agent").Prepare(r.tip(), nil)
	}
	requireFault(prepare("echo kelix-worker 99; :"), fmt.Sprintf("`echo kelix-worker 99; :` speaks protocol version 99, and this kelix version %d", protocol))
	requireFault(prepare("env PATH=/nowhere"), "exited with status 127")
	r.sh("echo '*.bin filter=lfs' > .gitattributes; git add -A; git commit -qm lfs")
	requireFault(prepare(onNode), "Git LFS")
}

func TestTreeThatFailsFsckIsRefused(t *testing.T) {
	r := newFixture(t, "")
	s, w := r.ready(onNode)
	r.run(s, w, `printf '[submodule "a"]\npath = a\nurl = -option\n' > .gitmodules`)
	if _, err := w.Snapshot(); err == nil || !strings.Contains(err.Error(), "gitmodulesUrl") {
		t.Errorf("got %v, want fsck's refusal", err)
	}
}

func TestCommandLine(t *testing.T) {
	for _, launcher := range []string{"ssh node1", "ssh worker", "srun -N1", "kubectl run -i -n kelix worker --image=x --", "ssh kelix.example.com"} {
		equal(t, commandLine(launcher+" "), launcher+" kelix worker")
	}
	for _, launcher := range []string{"kelix worker", "ssh a /opt/kelix-2 worker", `ssh a 'cd x && "/my bin/kelix" worker'`, "srun $KELIX worker 2>> log"} {
		equal(t, commandLine(launcher), launcher)
	}
}

func TestGitReadsTheBundles(t *testing.T) {
	r := newFixture(t, "")
	location, err := git.Locate(r.repo)
	must(t, err)
	file, err := os.Create(r.out + "/bundle")
	must(t, err)
	defer file.Close()
	tip := r.tip()
	must(t, git.Open(location, "").Bundle(file, []string{tip.Head, tip.Tree}, []string{r.sh("git rev-parse HEAD^")}))
	equal(t, r.sh(`git bundle verify -q "$OUT/bundle"; git bundle unbundle "$OUT/bundle"`), tip.Head+" refs/kelix/tips/0\n"+tip.Tree+" refs/kelix/tips/1")
}
