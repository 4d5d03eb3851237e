package main

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"
)

// planShapes give the line of task i among n. Each has a roadmap with a phase
// and a requirement for every tenth task.
var planShapes = []struct {
	name     string
	line     func(i, n int) string
	lintExit int
	receipts bool
}{
	{name: "chain", line: func(i, n int) string {
		return fmt.Sprintf("- [ ] T%d: write file %d | deps: T%d\n  details: some\n", i, i, (i+1)%(n+1))
	}},
	{name: "fan", line: func(i, _ int) string { return fmt.Sprintf("- [ ] T%d: write file %d | deps: t00\n", i, i) }},
	{name: "phases", line: func(i, _ int) string {
		return fmt.Sprintf("- [ ] T%d: write file %d | phase: P%d | req: REQ-%[3]d\n", i, i, (i+9)/10)
	}},
	{name: "no-ids", line: func(int, int) string { return "- [ ] write the file\n" }},
	{name: "cycles", lintExit: 2, line: func(i, n int) string { return fmt.Sprintf("- [ ] T%d: write it | deps: T1, T%d\n", i, i%n+1) }},
	{name: "duplicates", lintExit: 2, line: func(int, int) string { return "- [ ] T1: write the file\n" }},
	{name: "typos", lintExit: 2, line: func(i, _ int) string { return fmt.Sprintf("- [ ] T%d: write it | deps: X%d | status: redy\n", i, i) }},
	{name: "receipts", receipts: true, line: func(i, _ int) string {
		return fmt.Sprintf("- [x] T%d: write file %d | req: REQ-%d\n", i, i, (i+9)/10)
	}},
}

// BenchmarkPlanSize reports how much more processor time and peak memory lint
// and status take for 20,000 tasks than for 2,000.
func BenchmarkPlanSize(b *testing.B) {
	s := newScratch(b)
	s.useBinary()
	s.start("")
	first := strings.TrimSpace(s.run(0, "git", "rev-parse", "HEAD"))
	for _, shape := range planShapes {
		b.Run(shape.name, func(b *testing.B) {
			s := s
			s.tb = b
			var lint, status [2]usage
			for b.Loop() {
				for size, tasks := range []int{2_000, 20_000} {
					s.run(0, "git", "reset", "-q", "--hard", first)
					writePlan(s, tasks, shape.line)
					if shape.receipts {
						s.run(0, "kelix", "verify", "--all")
					}
					lint[size], status[size] = leastUsage(s, shape.lintExit, "lint"), leastUsage(s, 0, "status")
				}
			}
			b.ReportMetric(0, "ns/op")
			for name, u := range map[string][2]usage{"lint": lint, "status": status} {
				b.ReportMetric(u[1].time.Seconds()*1000, name+"-ms@20k")
				b.ReportMetric(float64(u[1].time)/float64(u[0].time), name+"-x-time")
				b.ReportMetric(float64(u[1].memory)/float64(u[0].memory), name+"-x-memory")
			}
		})
	}
}

func writePlan(s scratch, tasks int, line func(i, n int) string) {
	var backlog, roadmap strings.Builder
	backlog.WriteString("- [x] T0: lay the ground\n")
	for i := 1; i <= tasks; i++ {
		backlog.WriteString(line(i, tasks))
		if i%10 == 0 {
			fmt.Fprintf(&roadmap, "## Phase P%d — Part %[1]d\n- REQ-%[1]d: part %[1]d works\n", i/10)
		}
	}
	s.write(".kelix/backlog.md", backlog.String())
	s.write(".kelix/roadmap.md", roadmap.String())
}

type usage struct {
	time   time.Duration
	memory int64 // in the system's own unit
}

// leastUsage returns the quickest of three runs, which other load disturbed least.
func leastUsage(s scratch, code int, command string) (least usage) {
	for range 3 {
		cmd := s.command("kelix", command)
		if err := cmd.Run(); cmd.ProcessState.ExitCode() != code {
			s.tb.Fatalf("kelix %s: %v, want exit %d", command, err, code)
		}
		took := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		if rusage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok && (least.time == 0 || took < least.time) {
			least = usage{took, rusage.Maxrss}
		}
	}
	return least
}
