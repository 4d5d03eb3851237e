package proc

import "time"

// cpuMeter tells a silent process tree at work, as in a long test run, from one that hangs.
type cpuMeter struct {
	used     map[identity]time.Duration
	read     time.Duration // when, since the job began
	lastBusy time.Duration
}

// idleFor returns how long the job has neither printed nor used the CPU.
func (j *job) idleFor(elapsed time.Duration) time.Duration {
	// An idle runtime's timers take a little, so busy is above this share.
	const busyShare, longestPeriod = 20, 5 * time.Second
	m, printed := &j.meter, time.Duration(j.lastOutput.Load())
	period := min(j.command.Silence/3, longestPeriod)
	if m.used == nil && j.processTree.hasNamespace { // its first process also counts the time of earlier commands
		m.used = cpuTimes(j.processTree.members())
	}
	if since := elapsed - m.read; since >= period && elapsed-printed >= period {
		used, grown := cpuTimes(j.processTree.members()), time.Duration(0)
		for id, total := range used {
			grown += total - m.used[id]
		}
		if grown > since/busyShare {
			m.lastBusy = elapsed
		}
		m.used, m.read = used, elapsed
	}
	return elapsed - max(printed, m.lastBusy)
}
