package main

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"
	"time"

	"kelix/planning"
)

const (
	benchPackages, benchOldTests, benchBugs = 6, 10, 50
	// benchCoder writes a function and its test, over a wrong one if there is that.
	benchCoder = `n=${KELIX_TASK#T}
printf 'package p0\n\nfunc F%s(n int) int { return n * 2 }\n' $n > p0/f$n.go
printf 'package p0\n\nimport "testing"\n\nfunc TestF%s(t *testing.T) {\n\tif F%s(4) != 8 {\n\t\tt.Fail()\n\t}\n}\n' $n $n > p0/f${n}_test.go`
)

// BenchmarkProof gives the time that proof adds to a task, mutants aside, as a multiple of its checks' time.
// Three twin projects get the same change in turn: with proof required, with proof off, and with no kelix,
// to time the checks. Without -count=1, those take the five unchanged packages from Go's cache.
func BenchmarkProof(b *testing.B) {
	for _, check := range []string{"go test -count=1 ./...", "go test ./..."} {
		for _, change := range []string{"fix", "new"} {
			grade := map[string]planning.Grade{"fix": planning.Proved, "new": planning.Checked}[change]
			b.Run(fmt.Sprintf("change=%s,cached=%t", change, !strings.Contains(check, "-count")), func(b *testing.B) {
				project := func(level string) scratch { return goBenchProject(b, check, level, change == "fix") }
				required, off, bare := project("require"), project("off"), project("off")
				done := 0
				round := func() (added, checks time.Duration) {
					done++
					bare.run(0, "env", fmt.Sprint("KELIX_TASK=T", done), "sh", "../agent")
					loop := []string{"kelix", "loop", "--quiet", "--max-iterations", "1"}
					return timed(required, loop...) - timed(off, loop...), timed(bare, "sh", "-c", check)
				}
				round() // this one makes the worktrees, and fills the caches
				var added, checks time.Duration
				for b.Loop() {
					a, c := round()
					added, checks = added+a, checks+c
				}
				for _, task := range required.status().Tasks[:done] {
					if task.Proof == nil || task.Proof.Grade != grade || task.Attempts > 0 {
						b.Fatalf("%s is %s, with the evidence %v", task.ID, task.State, task.Proof)
					}
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(checks.Seconds()*1000/float64(done-1), "checks-ms/task")
				b.ReportMetric(added.Seconds()*1000/float64(done-1), "proof-ms/task")
				b.ReportMetric(float64(added)/float64(checks), "x-checks")
			})
		}
	}
}

func goBenchProject(b *testing.B, check, level string, hasBugs bool) scratch {
	s := newScratch(b)
	s.useBinary()
	for name, value := range installGo(b, s.out) {
		s.env = append(s.env, name+"="+value)
	}
	s.write("go.mod", "module bench/"+rand.Text()+"\n") // so that no twin and no earlier run has filled the cache for it
	for p := range benchPackages {
		tests := fmt.Sprintf("package p%d\n\nimport (\n\t\"testing\"\n\t\"time\"\n)\n", p)
		for i := range benchOldTests {
			tests += fmt.Sprintf("\nfunc TestOld%d(t *testing.T) {\n\ttime.Sleep(20 * time.Millisecond)\n\tif Same(%[1]d) != %[1]d {\n\t\tt.Fail()\n\t}\n}\n", i)
		}
		s.write(fmt.Sprintf("p%d/same_test.go", p), tests)
		s.write(fmt.Sprintf("p%d/same.go", p), fmt.Sprintf("package p%d\n\nfunc Same(n int) int { return n }\n", p))
	}
	for i := 1; hasBugs && i <= benchBugs; i++ {
		s.write(fmt.Sprintf("p0/f%d.go", i), fmt.Sprintf("package p0\n\nfunc F%d(n int) int { return n }\n", i))
	}
	s.write(".kelix/backlog.md", backlog(1, benchBugs))
	s.write(".kelix/kelix.toml", strings.Replace(defaultConfig, "sh check.sh", check, 1)+"[proof]\nseconds = 0\nlevel = '"+level+"'\n")
	s.start(benchCoder)
	return s
}
