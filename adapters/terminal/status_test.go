package terminal

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"kelix/loop/overview"
	"kelix/planning"
)

func TestGradedStatusFitsOneScreen(t *testing.T) {
	task := overview.TaskStatus{ID: "T1", State: planning.Verified, Proof: &planning.Proof{Grade: planning.Proved, Tests: []string{"TestSum"}}}
	three := []overview.TaskStatus{task, task, task}
	for phases := range 30 {
		for others := range 7 {
			status := overview.Status{
				Graded: true, Tasks: three, Latest: three, Flaky: []string{"make"}, RetryAt: new(time.Now()), Spend: overview.Spend{TotalCalls: 1},
				Next: make([]overview.TaskStatus, others), Needs: make([]planning.Blocker, others),
			}
			for i := range phases {
				status.Phases = append(status.Phases, overview.PhaseStatus{ID: fmt.Sprint("P", i), State: planning.Closed})
			}
			if phases > 0 {
				status.Phases[phases/2].State = planning.Active
			}
			var out strings.Builder
			NewScreen(&out).Status(status, "")
			if text := out.String(); strings.Count(text, "\n") > 24 || !strings.Contains(text, "Evidence: 3 proved") || phases > 0 && !strings.Contains(text, "active") {
				t.Fatalf("with %d phases and %d blockers:\n%s", phases, others, text)
			}
		}
	}
}
