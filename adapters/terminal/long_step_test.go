package terminal

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"kelix/loop/event"
)

func TestALogHearsOfALongStepLessAndLessOften(t *testing.T) {
	for name, c := range map[string]struct {
		step      event.StepStarted
		isRenewed bool // every second
		want      []int
	}{
		"a check":           {event.StepStarted{Step: event.Check, Transcript: "log"}, false, []int{2, 30, 60, 120, 240, 480, 780}},
		"the trials":        {event.StepStarted{Step: event.Proof}, true, []int{2, 30, 60, 120, 240, 480, 780}},
		"many quick checks": {event.StepStarted{Step: event.Check, Transcript: "log"}, true, nil},
		"an agent":          {event.StepStarted{Step: event.Agent, Transcript: "log"}, false, nil},
	} {
		var began time.Time
		var got []int
		step := longStep{}.then(c.step, began)
		for second := range 1000 {
			now := began.Add(time.Duration(second) * time.Second)
			if step.takeReport(now) {
				got = append(got, second)
			}
			if c.isRenewed {
				step = step.then(c.step, now)
			}
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
