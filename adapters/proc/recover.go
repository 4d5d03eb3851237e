package proc

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"kelix/adapters/internal/awake"
)

// The record has a line for each job at work. They are of one width, so that
// one write replaces a line whole.
const recordFormat = "%s %s %10d %20d\n"

// Recover ends the processes of a run that died, and starts this run's record.
// The caller holds the run lock.
func (s *Supervisor) Recover() (ended int, release func(), err error) {
	ended = endRecorded(s.readRecord())
	record, err := os.Create(s.recordPath)
	if err != nil {
		return ended, nil, fmt.Errorf("recording the run: %w", err)
	}
	s.setRecord(record)
	s.recordLeader(identity{})()
	endNamespaces := s.namespaces.beginRun()
	return ended, func() {
		endNamespaces()
		s.setRecord(nil)
		record.Close()
		_ = os.Remove(s.recordPath) // left behind, it costs the next run one look
	}, nil
}

func (s *Supervisor) setRecord(record *os.File) {
	s.recording.Lock()
	defer s.recording.Unlock()
	s.record, s.origin = record, recordFileID(s.recordPath)
}

// recordFileID tells a record from its copy, which comes with a copy of the
// repository and names the processes of the original's run.
func recordFileID(path string) string {
	var stat syscall.Stat_t
	_ = syscall.Stat(path, &stat) // a record that is not there has no lines
	return fmt.Sprintf("%d:%d ", stat.Dev, stat.Ino)
}

// readRecord returns the lines that were written to this very file.
func (s *Supervisor) readRecord() string {
	data, _ := os.ReadFile(s.recordPath) // without a record there are none
	origin := recordFileID(s.recordPath)
	var own strings.Builder
	for line := range strings.Lines(string(data)) {
		if rest, ok := strings.CutPrefix(line, origin); ok {
			own.WriteString(rest)
		}
	}
	return own.String()
}

// recordLeader records a job's leader, which may have cleared its environment. Once
// freed, the line may go to another job.
func (s *Supervisor) recordLeader(leader identity) (free func()) {
	s.recording.Lock()
	defer s.recording.Unlock()
	at := slices.Index(s.taken, false)
	if at < 0 {
		at, s.taken = len(s.taken), append(s.taken, false)
	}
	s.taken[at] = true
	if s.record != nil {
		line := fmt.Appendf([]byte(s.origin), recordFormat, s.token, bootID(), leader.PID, leader.Start)
		_, _ = s.record.WriteAt(line, int64(at*len(line))) // without the record, the next run still lands nothing twice
	}
	return func() {
		s.recording.Lock()
		defer s.recording.Unlock()
		s.taken[at] = false
	}
}

// Leftovers counts a dead run's processes. The caller holds the run lock.
func (s *Supervisor) Leftovers() int {
	dead, _, ok := recordedProcesses(s.readRecord())
	if !ok {
		return 0
	}
	return len(dead.alive())
}

// recordedProcesses returns the processes of all the record's jobs as one process tree.
func recordedProcesses(record string) (dead processTree, token string, ok bool) {
	dead.known = map[identity]bool{}
	for line := range strings.Lines(record) {
		var name, boot string
		var leader identity
		if _, err := fmt.Sscan(line, &name, &boot, &leader.PID, &leader.Start); err == nil && boot == bootID() {
			dead.known[leader], token = true, name
		}
	}
	dead.mark = jobMark(token)
	return dead, token, token != ""
}

func endRecorded(record string) int {
	dead, token, ok := recordedProcesses(record)
	if !ok {
		return 0
	}
	ended := dead.end()
	awaitWriters(writerMark(token))
	return ended
}

func awaitWriters(mark string) {
	const longest = time.Minute
	isWriter := func(p process) bool { return !p.zombie && hasMark(p.PID, mark) }
	clock := awake.Start()
	defer clock.Stop()
	for clock.Elapsed() < longest && slices.ContainsFunc(processes(), isWriter) {
		time.Sleep(10 * time.Millisecond)
	}
}
