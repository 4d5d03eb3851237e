package chat

import (
	"slices"
	"testing"
)

func TestSettingsTakeOnlyTheirValuesAndLoosenNoGuard(t *testing.T) {
	for _, c := range []struct{ key, from, typed, want string }{
		{"review.level", "phase", "L2", "task"},
		{"review.level", "owner", "task", ""},
		{"review.level", noValue, "none", ""},
		{"proof.level", "require", "off", ""},
		{"proof.level", "off", "on", ""},
		{"autonomy.level", "normal", "high", ""},
		{"autonomy.level", "high", "Normal", "normal"},
		{"autonomy.plan", "true", "关", "false"},
		{"loop.workers", "1", "$(id)", ""},
		{"budget.per_day_usd", noValue, "$12.50", "12.5"},
		{"budget.per_day_usd", "20", "21", ""},
		{"budget.per_day_usd", "20", "0", ""},
		{"budget.per_day_usd", noValue, "inf", ""},
		{"budget.per_day_usd", noValue, "nan", ""},
	} {
		s := projectSettings()[slices.Index(settingKeys(), c.key)]
		got := s.parse(c.typed)
		if !s.allows(c.from, got) {
			got = ""
		}
		if got != c.want {
			t.Errorf("%+v sets %q", c, got)
		}
	}
}
