package main

import (
	"fmt"
	"os"
	"testing"
	"time"
)

// BenchmarkSandbox gives what the sandbox adds to a task with an instant agent and check. Twin projects take
// turns, one with it and one without. The time of a task includes its share of finding the mechanism.
func BenchmarkSandbox(b *testing.B) {
	for _, c := range confinements {
		if c.asNobody && os.Geteuid() != 0 {
			continue
		}
		b.Run(c.String(), func(b *testing.B) {
			project := func(mode string) scratch {
				s := c.scratch(b)
				s.useBinary()
				for i := range 10 {
					s.write(fmt.Sprintf("src/%d.txt", i), fmt.Sprintln(i))
				}
				s.write("agent.sh", `: > "${TMPDIR:-$OUT}/left"; `+workingAgent) // the sandbox has to clear that away
				s.write(".kelix/kelix.toml", "[agent]\ncommand = 'sh agent.sh'\n[verify]\ncommands = ['sh check.sh']\n[sandbox]\nmode = '"+mode+"'\n")
				s.start("")
				return s
			}
			on, off, done := project("require"), project("off"), 0
			loop := func(s scratch, tasks int) time.Duration {
				s.write(".kelix/backlog.md", backlog(done+1, done+tasks))
				cmd, began := s.command("kelix", "loop", "--quiet", "--max-iterations", fmt.Sprint(tasks)), time.Now()
				must(b, cmd.Run())
				took := time.Since(began)
				s.read(fmt.Sprintf("T%d.txt", done+tasks))
				return took
			}
			loop(on, 1) // this one makes the worktrees, and checks the tip
			loop(off, 1)
			done++
			var with, without time.Duration
			for b.Loop() {
				with, without = with+loop(on, benchTasks), without+loop(off, benchTasks)
				done += benchTasks
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(without.Seconds()*1000/float64(done-1), "off-ms/task")
			b.ReportMetric(with.Seconds()*1000/float64(done-1), "on-ms/task")
			b.ReportMetric(100*(float64(with)/float64(without)-1), "%-added")
		})
	}
}
