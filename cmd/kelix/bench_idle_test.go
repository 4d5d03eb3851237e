package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// BenchmarkIdle times the commands that cron and prompts run all day on a finished
// project of 20 tasks: against git status, and on a long history against a short one.
func BenchmarkIdle(b *testing.B) {
	short, long := finishedProject(b, 0), finishedProject(b, 100_000)
	for _, command := range []string{"loop --quiet", "status", "statusline"} {
		b.Run(command, func(b *testing.B) {
			args := append([]string{"kelix"}, strings.Fields(command)...)
			var git, onShort, onLong []time.Duration
			for b.Loop() {
				for range 30 {
					git, onShort, onLong = append(git, timed(short, "git", "status")), append(onShort, timed(short, args...)), append(onLong, timed(long, args...))
				}
			}
			long.run(0, "rm", "-r", ".git/kelix/cache")
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(timed(long, "kelix", "status").Seconds()*1000, "uncached-ms")
			b.ReportMetric(median(git), "git-status-ms")
			b.ReportMetric(median(onShort), "kelix-ms")
			b.ReportMetric(median(onShort)/median(git), "x-git-status")
			b.ReportMetric(median(onLong)/median(onShort), "x-short-history")
		})
	}
}

// finishedProject has its tasks land after some other commits, one in a hundred a revert.
func finishedProject(b *testing.B, commits int) scratch {
	s := benchProject(b, 10)
	s.useBinary()
	var stream strings.Builder
	stream.WriteString("reset refs/heads/main\nfrom " + s.run(0, "git", "rev-parse", "HEAD"))
	for i := range commits {
		message := fmt.Sprint("change ", i)
		if i%100 == 99 {
			message = fmt.Sprintf("Revert \"change %d\"", i-1)
		}
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter A <a@example.com> %d +0000\ndata <<END\n%s\nEND\nM 644 inline count\ndata <<END\n%d\nEND\n", 1_600_000_000+i, message, i)
	}
	s.write("../stream", stream.String())
	s.run(0, "sh", "-c", "git fast-import --quiet < ../stream && git reset -q --hard")
	s.write(".kelix/backlog.md", backlog(1, 20))
	s.run(0, "kelix", "loop", "--quiet")
	requireText(b, s.run(0, "kelix", "statusline"), "20/20")
	return s
}

// median is in milliseconds.
func median(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
}
