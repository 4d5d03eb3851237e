package terminal

import (
	"fmt"

	"kelix/loop"
	"kelix/loop/event"
)

// otherClonesClaims prints what other clones have claimed.
func (s *Screen) otherClonesClaims(claimed []loop.Claimed) {
	s.Say("All that is left to run is claimed by other clones, or waits for that:")
	for _, c := range claimed {
		state := "is claimed by"
		if c.Kept {
			state = "is done and waits in"
		}
		s.Say("  %s", safeText(fmt.Sprintf("%s %s clone %s on %s, until %s", c.Work, state, c.Clone.ID, c.Clone.Host, c.Until.Local().Format(event.TimeFormat))))
	}
}
