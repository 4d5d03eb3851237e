package terminal

import (
	"kelix/loop/doctor"
	"kelix/loop/prompt"
)

// Finding prints the outcome of one of the doctor's trials.
func (s *Screen) Finding(f doctor.Finding) {
	const indent = "             "
	switch {
	case f.Fault != nil:
		s.Say("%s %-10s %s", s.bad.Render("✗"), f.Subject, safeText(f.Fault.Cause))
		s.quote(indent, prompt.Excerpt(f.Fault.Output, longestOutput))
		s.Say("%sfix: %s", indent, safeText(f.Fault.Hint))
	case f.Warning:
		s.Say("%s %-10s %s", s.warn.Render("!"), f.Subject, safeText(f.Detail))
	default:
		s.Say("%s %-10s %s", s.good.Render("✓"), f.Subject, safeText(f.Detail))
	}
}
