package proc

import (
	"fmt"
	"os"
	"slices"
	"time"
)

// The record has a fixed width, so that one write replaces it whole.
const recordFormat = "%s %s %10d %20d\n"

// Recover ends the processes of a run that died, and starts this run's record.
// The caller holds the run lock.
func (s *Supervisor) Recover() (ended int, release func(), err error) {
	if data, err := os.ReadFile(s.recordPath); err == nil {
		ended = endRecorded(string(data))
	}
	if s.record, err = os.Create(s.recordPath); err != nil {
		return ended, nil, fmt.Errorf("recording the run: %w", err)
	}
	s.note(identity{})
	return ended, func() {
		s.record.Close()
		s.record = nil
		_ = os.Remove(s.recordPath) // left behind, it costs the next run one look
	}, nil
}

// note records the latest job's leader, which may have cleared its environment.
func (s *Supervisor) note(leader identity) {
	if s.record != nil {
		// Without the record, the next run still lands nothing twice.
		_, _ = s.record.WriteAt(fmt.Appendf(nil, recordFormat, s.token, bootID(), leader.PID, leader.Start), 0)
	}
}

// Leftovers counts a dead run's processes. The caller holds the run lock.
func (s *Supervisor) Leftovers() int {
	data, _ := os.ReadFile(s.recordPath) // without a record there are none
	dead, _, ok := recorded(string(data))
	if !ok {
		return 0
	}
	return len(dead.alive())
}

func recorded(record string) (dead family, token string, ok bool) {
	var boot string
	_, err := fmt.Sscan(record, &token, &boot, &dead.leader.PID, &dead.leader.Start)
	dead.mark = jobMark(token)
	return dead, token, err == nil && boot == bootID()
}

func endRecorded(record string) int {
	dead, token, ok := recorded(record)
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
	for began := time.Now(); time.Since(began) < longest && slices.ContainsFunc(processes(), isWriter); {
		time.Sleep(10 * time.Millisecond)
	}
}
