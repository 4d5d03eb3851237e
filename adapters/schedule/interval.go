package schedule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"kelix/loop/fault"
)

// Interval is the minutes from one run to the next.
type Interval int

const (
	hour Interval = 60
	day           = 24 * hour
)

// evenIntervals holds what divides an hour or a day. Cron's steps start again with each
// of those, so */45 would run after 45 minutes and then after 15.
var evenIntervals = []Interval{1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30, hour, 2 * hour, 3 * hour, 4 * hour, 6 * hour, 8 * hour, 12 * hour, day}

// ParseInterval reads a Go duration, or days as in "1d".
func ParseInterval(text string) (Interval, error) {
	duration, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		duration = time.Duration(days) * day.duration()
	}
	if err != nil {
		return 0, fault.New(fault.Setup, fmt.Sprintf("--every %q is not a duration", text), "write it as 30m, 2h or 1d")
	}
	var near []string
	at := slices.IndexFunc(evenIntervals, func(i Interval) bool { return i.duration() >= duration })
	switch {
	case at < 0:
		at = len(evenIntervals)
	case evenIntervals[at].duration() == duration:
		return evenIntervals[at], nil
	}
	for _, interval := range evenIntervals[max(at-1, 0):min(at+1, len(evenIntervals))] {
		near = append(near, interval.String())
	}
	return 0, fault.New(fault.Setup, "cron cannot run something evenly every "+text, "use --every "+strings.Join(near, " or "))
}

func (i Interval) duration() time.Duration { return time.Duration(i) * time.Minute }

func (i Interval) String() string {
	switch {
	case i == day:
		return "1d"
	case i >= hour:
		return fmt.Sprintf("%dh", i/hour)
	}
	return fmt.Sprintf("%dm", i)
}

// cronFields returns the five time fields of a crontab line.
func (i Interval) cronFields() string {
	switch {
	case i == day:
		return "0 0 * * *"
	case i > hour:
		return fmt.Sprintf("0 */%d * * *", i/hour)
	case i == hour:
		return "0 * * * *"
	case i > 1:
		return fmt.Sprintf("*/%d * * * *", i)
	}
	return "* * * * *"
}

// systemdCalendar returns the same times as systemd writes them.
func (i Interval) systemdCalendar() string {
	switch {
	case i == day:
		return "*-*-* 00:00:00"
	case i >= hour:
		return fmt.Sprintf("*-*-* 00/%d:00:00", i/hour)
	}
	return fmt.Sprintf("*-*-* *:00/%d:00", i)
}
