package agent

import (
	"cmp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a small container has no zones of its own

	"kelix/markdown/lazy"
)

var (
	resetEpoch = lazy.Regexp(`limit reached\|(\d{10})`)
	resetDate  = lazy.Regexp(`resets? on (\d\d/\d\d)\b`)
	resetWait  = lazy.Regexp(`(?i)(?:again|resets?|retry) (?:in|after) ((?:[\d.]+ ?[a-z]+(?:,? and |,? ?))+)`)
	waitPart   = lazy.Regexp(`(?i)([\d.]+) ?(ms|milli|d|h|m|s)[a-z]*`)
	// The groups are the month, day, year, hour, minute, half of the day and zone.
	resetClock = lazy.Regexp(`(?i)(?:resets?(?: at| on)?|again (?:at|after)) (?:([a-z]{3})[a-z]*\.? (\d\d?)(?:st|nd|rd|th)?\b(?:,? (\d{4}))?(?:,| at)? ?)?(?:(\d\d?)(?::(\d\d))?\pZ?([ap]m)?)?(?: ?\(([\w/+-]+)\))?`)
)

var waitUnits = map[string]time.Duration{
	"ms": time.Millisecond, "milli": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
}

// resetTime finds when a message says that a limit ends. It is the zero time
// if the message does not say.
func resetTime(message string, now time.Time) time.Time {
	if m := resetEpoch().FindStringSubmatch(message); m != nil {
		return time.Unix(int64(number(m[1])), 0)
	}
	if m := resetWait().FindStringSubmatch(message); m != nil {
		until := now
		for _, part := range waitPart().FindAllStringSubmatch(m[1], -1) {
			amount, _ := strconv.ParseFloat(part[1], 64) // 0 for what is no number
			until = until.Add(time.Duration(amount * float64(waitUnits[strings.ToLower(part[2])])))
		}
		return until
	}
	if m := resetDate().FindStringSubmatch(message); m != nil {
		if date, err := time.Parse("01/02", m[1]); err == nil {
			message = "resets " + date.Format("Jan 2")
		}
	}
	for _, m := range resetClock().FindAllStringSubmatch(message, -1) {
		if m[1] != "" || m[5] != "" || m[6] != "" {
			return clockTime(m, now)
		}
	}
	return time.Time{}
}

// clockTime takes a time without a date, or a date without a year, as the next one.
func clockTime(m []string, now time.Time) time.Time {
	// A time that has only just passed is not meant for tomorrow.
	const skew = 10 * time.Minute
	if zone, err := time.LoadLocation(m[7]); err == nil && m[7] != "" {
		now = now.In(zone)
	}
	hour := number(m[4])
	if half := strings.ToLower(m[6]); half != "" {
		if hour %= 12; half == "pm" {
			hour += 12
		}
	}
	year, month, day := now.Date()
	years, days := 0, 1
	if m[1] != "" {
		named, err := time.Parse("Jan", m[1])
		if err != nil {
			return time.Time{}
		}
		year, month, day, years, days = cmp.Or(number(m[3]), year), named.Month(), number(m[2]), 1, 0
	}
	until := time.Date(year, month, day, hour, number(m[5]), 0, 0, now.Location())
	if m[3] == "" && until.Before(now.Add(-skew)) {
		return until.AddDate(years, 0, days)
	}
	return until
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // 0 for a part that is absent
	return n
}
