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

func endRecorded(record string) int {
	var token, boot string
	var leader identity
	if _, err := fmt.Sscan(record, &token, &boot, &leader.PID, &leader.Start); err != nil || boot != bootID() {
		return 0
	}
	dead := family{mark: jobMark(token), leader: leader}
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
