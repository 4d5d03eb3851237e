package main

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

const (
	benchTasks = 30
	// baselineScript is the least that any runner must do for each task.
	baselineScript = `for i in $(seq $1 $2); do
		KELIX_TASK=T$i sh agent.sh && sh check.sh && git add -A && git commit -qm "T$i" || exit 1
	done`
)

// BenchmarkTask times kelix loop and the baseline script in turn, on twin repositories.
// The time of a task includes its share of starting and ending the run.
func BenchmarkTask(b *testing.B) {
	for _, files := range []int{10, 10_000} {
		b.Run(fmt.Sprintf("files=%d", files), func(b *testing.B) {
			ours, theirs := benchProject(b, files), benchProject(b, files)
			ours.useBinary()
			done := 0
			round := func(tasks int) (kelix, shell time.Duration) {
				ours.write(".kelix/backlog.md", backlog(done+1, done+tasks))
				kelix = timed(ours, "kelix", "loop", "--quiet", "--max-iterations", fmt.Sprint(tasks))
				shell = timed(theirs, "sh", "-c", baselineScript, "sh", fmt.Sprint(done+1), fmt.Sprint(done+tasks))
				done += tasks
				ours.read(fmt.Sprintf("T%d.txt", done))
				return kelix, shell
			}
			first, _ := round(1) // this one makes the worktrees, and checks the tip
			var kelix, shell time.Duration
			for b.Loop() {
				k, s := round(benchTasks)
				kelix, shell = kelix+k, shell+s
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(first.Seconds()*1000, "first-run-ms")
			b.ReportMetric(kelix.Seconds()*1000/float64(done-1), "kelix-ms/task")
			b.ReportMetric(shell.Seconds()*1000/float64(done-1), "floor-ms/task")
			b.ReportMetric(float64(kelix)/float64(shell), "x-floor")
		})
	}
}

// BenchmarkPrompt reports the size of the first task's prompt.
func BenchmarkPrompt(b *testing.B) {
	for _, tasks := range []int{10, 10_000} {
		b.Run(fmt.Sprintf("tasks=%d", tasks), func(b *testing.B) {
			s := newScratch(b)
			s.write(".kelix/backlog.md", backlog(1, tasks))
			s.start("work")
			s.run(0, "kelix", "loop", "--max-iterations", "1")
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(len(s.read("../prompt.T1"))), "prompt-bytes")
		})
	}
}

// BenchmarkWorkers runs independent tasks, with an agent of 2 s and a check of
// 1 s, against the time that those add up to. A check run is wasted if its
// result is not the one that a candidate lands or fails by. The check of the tip
// passes at once and is not counted, as if the run started from a known tip.
func BenchmarkWorkers(b *testing.B) {
	for _, c := range []struct{ workers, tasks, failEvery int }{{8, 24, 0}, {32, 200, 0}, {8, 60, 10}} {
		b.Run(fmt.Sprintf("workers=%d,tasks=%d,fail-every=%d", c.workers, c.tasks, c.failEvery), func(b *testing.B) {
			var took time.Duration
			attempts, checks := 0, 0
			for b.Loop() {
				s := newScratch(b)
				s.useBinary()
				s.write(".kelix/backlog.md", backlog(1, c.tasks))
				s.write("check.sh", `[ -n "$KELIX_TASK" ] || exit 0; echo >> "$OUT/checks"; sleep 1; test ! -e broken`)
				s.start(fmt.Sprintf(`sleep 2; work; rm -f broken; every=%d
					[ $every = 0 ] || [ $KELIX_ATTEMPT != 1 ] || [ $((${KELIX_TASK#T} %% every)) != 5 ] || touch broken`, c.failEvery))
				took += timed(s, "kelix", "loop", "--quiet", "--workers", fmt.Sprint(c.workers), "--max-iterations", fmt.Sprint(2*c.tasks))
				attempts, checks = attempts+strings.Count(s.read("../calls"), "\n"), checks+strings.Count(s.read("../checks"), "\n")
				if landed := strings.Count(s.read(".kelix/backlog.md"), "[x]"); landed != c.tasks {
					b.Fatalf("%d tasks landed", landed)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(took.Seconds()/float64(b.N), "s/run")
			b.ReportMetric(3*float64(attempts)/took.Seconds(), "x-faster")
			b.ReportMetric(100*float64(checks-attempts)/float64(checks), "%-checks-wasted")
		})
	}
}

func benchProject(b *testing.B, files int) scratch {
	s := newScratch(b)
	for i := range files {
		s.write(fmt.Sprintf("src/%d/%d.txt", i/100, i), fmt.Sprintln(i))
	}
	s.write("agent.sh", workingAgent)
	s.write(".kelix/kelix.toml", "[agent]\ncommand = 'sh agent.sh'\n[verify]\ncommands = ['sh check.sh']\n")
	s.start("")
	s.run(0, "git", "gc", "-q")
	return s
}

func timed(s scratch, args ...string) time.Duration {
	began := time.Now()
	s.run(0, args...)
	return time.Since(began)
}
