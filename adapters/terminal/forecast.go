package terminal

import (
	"strings"

	"kelix/loop/overview"
	"kelix/planning"
)

// Forecast prints what a run would do.
func (s *Screen) Forecast(forecast overview.Forecast, flags string) {
	tasks := forecast.Tasks
	if len(tasks) == 0 {
		s.Say("No task would run.")
	} else {
		s.Say("If every attempt passed, %s would run:", count(len(tasks), "task"))
	}
	rows := make([][]string, len(tasks))
	for i, task := range tasks {
		rows[i] = []string{"", task.ID, task.Phase, safeText(task.Title)}
	}
	for _, line := range table(rows) {
		s.sayTruncated(line)
	}
	if len(forecast.Tested) > 0 {
		s.Say("The tester would first write the acceptance tests of %s: %s", count(len(forecast.Tested), "phase"), planning.List(forecast.Tested))
	}
	if len(tasks) > 0 {
		s.waves(forecast.Waves)
	}
	for _, line := range requestLines(forecast.Requests, fewRequests) {
		s.Say("%s", line)
	}
	s.Blockers(NeedsYou, forecast.Blockers, flags)
}

// Waves prints which tasks could run side by side.
func (s *Screen) Waves(forecast overview.Forecast, flags string) {
	if len(forecast.Chain) == 0 {
		s.Say("No task would run.")
	} else {
		s.waves(forecast.Waves)
	}
	s.Blockers(NeedsYou, forecast.Blockers, flags)
}

func (s *Screen) waves(w planning.Waves) {
	widest := 0
	for i, wave := range w.Waves {
		s.Say("Wave %d: %s", i+1, strings.Join(planning.IDs(wave), ", "))
		widest = max(widest, len(wave))
	}
	s.Say("Longest chain, of %s: %s", count(len(w.Chain), "task"), strings.Join(planning.IDs(w.Chain), " → "))
	s.Say("The widest wave has work for %s.", count(widest, "worker"))
}
