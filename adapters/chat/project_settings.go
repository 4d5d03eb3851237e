package chat

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"kelix/adapters/chat/account"
	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/say"
	"kelix/planning"
)

// setting is a key of a project's config that chat can set. Its value is one of its
// choices or a number, so that none can be a command or a path.
type setting struct {
	key     string
	about   say.Phrase
	choices []string // the loosest first
	isCap   bool     // any amount will do, and the choices are examples
	// isGuard says that chat can only make it stricter. A lower review level, for one,
	// would release a held change that nobody has seen.
	isGuard bool
}

const (
	reviewLevel = "review.level"
	noValue     = "–"
)

func projectSettings() []setting {
	onOff := []string{"false", "true"}
	return []setting{
		{key: "autonomy.plan", about: say.AboutPlan, choices: onOff},
		{key: "proof.acceptance", about: say.AboutAcceptance, choices: onOff},
		{key: "loop.workers", about: say.AboutWorkers, choices: []string{"1", "2", "3", "4", "6", "8"}},
		{key: reviewLevel, about: say.AboutReview, choices: planning.LevelNames, isGuard: true},
		{key: "proof.level", about: say.AboutProof, choices: []string{"off", "report", "require"}, isGuard: true},
		{key: "autonomy.level", about: say.AboutAutonomy, choices: []string{"high", "normal"}, isGuard: true},
		{key: "budget.per_day_usd", about: say.AboutBudget, choices: []string{"100", "50", "20", "5"}, isCap: true, isGuard: true},
	}
}

func settingKeys() (keys []string) {
	for _, s := range projectSettings() {
		keys = append(keys, s.key)
	}
	return keys
}

// parse returns the value as the setting's choices spell it, or "".
func (s setting) parse(text string) string {
	text = strings.ToLower(text)
	if amount, err := strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64); s.isCap && err == nil && amount > 0 && !math.IsInf(amount, 0) {
		return strconv.FormatFloat(amount, 'f', -1, 64)
	}
	if level := slices.Index(planning.Levels, string(planning.LevelOf(text))); s.key == reviewLevel && level >= 0 {
		return planning.LevelNames[level]
	}
	for _, value := range []string{text, map[string]string{"on": "true", "off": "false", "开": "true", "关": "false"}[text]} {
		if slices.Contains(s.choices, value) {
			return value
		}
	}
	return ""
}

// allows reports whether chat may go from one value to another.
func (s setting) allows(from, to string) bool {
	if s.isCap {
		now, _ := strconv.ParseFloat(from, 64) // 0 if there is no cap
		next, _ := strconv.ParseFloat(to, 64)
		return now <= 0 || next <= now
	}
	return !s.isGuard || slices.Contains(s.choices, from) && slices.Index(s.choices, to) >= slices.Index(s.choices, from)
}

// projectConfig is what kelix config has printed.
type projectConfig struct {
	meta   toml.MetaData
	tables map[string]toml.Primitive
}

// configValue is any scalar of a config, as text.
type configValue string

func (v *configValue) UnmarshalTOML(value any) error {
	*v = configValue(fmt.Sprint(value))
	return nil
}

func (t *turn) readConfig() (c projectConfig, err error) {
	text, err := t.kelixOutput(kelixArgs("config"))
	if err == nil {
		c.meta, err = toml.Decode(text, &c.tables)
	}
	return c, err
}

func (c projectConfig) profile() string {
	var name string
	_ = c.meta.PrimitiveDecode(c.tables["profile"], &name) // it fails where none is set
	return cmp.Or(name, noValue)
}

func (c projectConfig) value(s setting) string {
	table, key, _ := strings.Cut(s.key, ".")
	var values map[string]configValue
	_ = c.meta.PrimitiveDecode(c.tables[table], &values) // the value is then unknown, and no guard can be changed
	return cmp.Or(s.parse(string(values[key])), string(values[key]), noValue)
}

// setProjectSetting offers the values if it is given none.
func (t *turn) setProjectSetting(key, text string) error {
	i := slices.Index(settingKeys(), strings.ToLower(key))
	if i < 0 {
		return t.refuse(say.NoSetting, excerpt(key), strings.Join(append([]string{"language", "profile"}, settingKeys()...), ", "))
	}
	config, err := t.readConfig()
	if err != nil {
		return err
	}
	s := projectSettings()[i]
	now, value := config.value(s), s.parse(text)
	switch {
	case text == "":
		return t.offerValues(s, now)
	case value == "":
		return t.refuse(say.BadValue, s.key, excerpt(text), strings.Join(s.choices, ", "))
	case !s.allows(now, value):
		return t.refuse(say.OnlyStricter, s.key, now, value)
	}
	if _, err := t.kelixOutput(kelixArgs("config", "set", s.key, value)); err != nil {
		return err
	}
	return t.tell(channel.Good, say.SettingSet, s.key, value, now)
}

func (t *turn) offerValues(s setting, now string) error {
	text := s.key + " = " + now + "\n" + t.translate(s.about)
	if s.isGuard {
		text += "\n" + t.translate(say.GuardNote)
	}
	var rows [][]pendingButton
	for _, value := range s.choices {
		if value != now && s.allows(now, value) {
			rows = append(rows, []pendingButton{{value, account.Action{Kind: changeSetting, Subject: s.key, Text: value}}})
		}
	}
	return t.show(channel.Plain, text, "", rows...)
}
