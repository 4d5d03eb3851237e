package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
)

// memoryProbe has the agents of two tasks note what the runner holds.
const memoryProbe = workingAgent + `
case $KELIX_TASK in T10|T500)
	echo $(grep VmRSS /proc/$PPID/status | tr -dc 0-9) $(ls /proc/$PPID/fd | wc -l) $(cat /proc/$PPID/task/*/children | wc -w) > "$OUT/$KELIX_TASK"
esac`

// BenchmarkLongRun compares the 500th task of a run with the 10th. Each time is
// the median of eleven tasks around that one.
func BenchmarkLongRun(b *testing.B) {
	const tasks = 506
	for b.Loop() {
		s := benchProject(b, 10)
		s.useBinary()
		s.write("agent.sh", memoryProbe)
		s.write(".kelix/backlog.md", backlog(1, tasks))
		s.run(0, "git", "commit", "-qam", "probe")
		s.run(0, "kelix", "loop", "--quiet", "--max-iterations", fmt.Sprint(tasks))
		var took []time.Duration
		var last time.Time
		for line := range strings.Lines(s.read(".git/kelix/journal.jsonl")) {
			var e struct {
				Time  time.Time
				Event string
			}
			if must(b, json.Unmarshal([]byte(line), &e)); e.Event == "landed" {
				took, last = append(took, e.Time.Sub(last)), e.Time
			}
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(median(took[494:505])/median(took[4:15]), "x-10th")
		for _, task := range []int{10, 500} {
			var kilobytes, files, processes float64
			_, err := fmt.Sscan(s.read(fmt.Sprint("../T", task)), &kilobytes, &files, &processes)
			must(b, err)
			b.ReportMetric(median(took[task-6:task+5]), fmt.Sprint("ms@", task))
			b.ReportMetric(kilobytes/1024, fmt.Sprint("MB@", task))
			b.ReportMetric(files, fmt.Sprint("files@", task))
			b.ReportMetric(processes, fmt.Sprint("processes@", task))
		}
	}
}
