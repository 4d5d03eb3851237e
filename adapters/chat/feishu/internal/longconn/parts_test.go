package longconn

import (
	"strconv"
	"strings"
	"testing"
	"time"
)

func part(id string, count, index int, payload string) frame {
	return frame{payload: []byte(payload), headers: []header{{"message_id", id}, {"sum", strconv.Itoa(count)}, {"seq", strconv.Itoa(index)}}}
}

func TestUnfinishedEventsTakeBoundedRoom(t *testing.T) {
	large := strings.Repeat("x", mostBytes/8)
	for name, nth := range map[string]func(int) frame{
		"many events":  func(n int) frame { return part(strconv.Itoa(n), mostParts, 0, "x") },
		"large events": func(n int) frame { return part(strconv.Itoa(n), 2, 0, large) },
		"large IDs":    func(n int) frame { return part(strconv.Itoa(n)+large, 2, 0, "x") },
		"one event":    func(n int) frame { return part("a", mostParts, n, large) },
		"a huge count": func(n int) frame { return part("a", 1<<30, n, "x") },
	} {
		t.Run(name, func(t *testing.T) {
			var held partialEvents
			for n := range mostUnfinished + 2 {
				if _, whole := held.join(nth(n), time.Time{}); whole || held.size() > mostBytes || len(held.events) > mostUnfinished {
					t.Fatalf("frame %d: whole is %v, with %d bytes in %d events", n, whole, held.size(), len(held.events))
				}
			}
			held.join(part("next", 2, 1, "b"), time.Time{})
			if event, _ := held.join(part("next", 2, 0, "a"), time.Time{}); string(event) != "ab" {
				t.Errorf("the next event is %q", event)
			}
		})
	}
}

func TestAnEventIsJoinedOnceFromPartsThatBelongTogether(t *testing.T) {
	var held partialEvents
	for n, step := range []struct {
		frame frame
		want  string
	}{
		{part("a", 2, 0, "old"), ""},
		{part("a", 3, 2, "c"), ""}, // split anew
		{part("a", 3, 1, ""), ""},
		{part("a", 3, 0, "a"), "ac"},
		{part("a", 3, 0, "a"), ""},
	} {
		if event, whole := held.join(step.frame, time.Time{}); string(event) != step.want || whole != (step.want != "") {
			t.Errorf("frame %d gave %q, %v, want %q", n, event, whole, step.want)
		}
	}
}
