package chat

import (
	"cmp"
	"slices"
	"strings"

	"kelix/adapters/chat/account"
	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/say"
)

func (t *turn) settings(text string) error {
	key, value := cutWord(strings.Replace(text, "=", " ", 1))
	language, isLanguage := languages()[strings.ToLower(cmp.Or(value, key))]
	switch {
	case isLanguage && (value == "" || strings.EqualFold(key, "language")):
		return t.setLanguage(language)
	case strings.EqualFold(key, "language") && value != "":
		return t.refuse(say.BadValue, "language", excerpt(value), "en, zh")
	case key == "" || strings.EqualFold(key, "language"):
		return t.showSettings()
	case !t.enterCurrentProject():
		return t.refuse(say.NoProject)
	}
	return t.changeSetting(key, value)
}

func languages() map[string]say.Language {
	return map[string]say.Language{"en": say.English, "english": say.English, "zh": say.Chinese, "chinese": say.Chinese, "中文": say.Chinese}
}

func (t *turn) setLanguage(language say.Language) error {
	t.language = language
	if err := t.account.Change(func(c *account.Context) { c.Preferences.Language = language }); err != nil {
		return err
	}
	return t.tell(channel.Good, say.Preferences)
}

func (t *turn) changeSetting(key, value string) error {
	if strings.EqualFold(key, "profile") {
		return t.setProfile(value)
	}
	return t.setProjectSetting(key, value)
}

// showSettings offers the languages even if the project's config cannot be read.
func (t *turn) showSettings() error {
	text := t.translate(say.Preferences)
	buttons := []pendingButton{
		{"English", account.Action{Kind: setLanguage, Subject: string(say.English)}},
		{"中文", account.Action{Kind: setLanguage, Subject: string(say.Chinese)}},
	}
	if !t.enterCurrentProject() {
		return t.show(channel.Plain, text, "", buttons)
	}
	config, err := t.readConfig()
	if err != nil {
		t.showError(err)
		return t.show(channel.Plain, text, "", buttons)
	}
	var lines []string
	add := func(key, value string, about say.Phrase) {
		lines = append(lines, key+" = "+value, "  "+t.translate(about))
		buttons = append(buttons, pendingButton{key, account.Action{Kind: changeSetting, Subject: key}})
	}
	add("profile", config.profile(), say.AboutProfile)
	for _, s := range projectSettings() {
		add(s.key, config.value(s), s.about)
	}
	buttons = append(buttons, t.newButton(account.Action{Kind: showConfig}, say.WholeConfig))
	return t.show(channel.Plain, text+"\n"+t.translate(say.ChooseSetting), strings.Join(lines, "\n"), slices.Collect(slices.Chunk(buttons, 2))...)
}

func (t *turn) showConfig() error {
	config, err := t.kelixOutput(kelixArgs("config"))
	if err != nil {
		return err
	}
	return t.show(channel.Plain, "", config)
}

// setProfile chooses among those that the project's owner has defined.
func (t *turn) setProfile(name string) error {
	listed, err := t.kelixOutput(kelixArgs("config --profiles"))
	profiles := strings.FieldsFunc(listed, func(r rune) bool { return r == '\n' })
	switch {
	case err != nil:
		return err
	case len(profiles) == 0:
		return t.refuse(say.NoProfiles)
	case slices.Contains(profiles, name):
		return t.runAndShow(kelixArgs("config", "set", "profile", name))
	case name != "":
		return t.refuse(say.NoProfile, excerpt(name), strings.Join(profiles, ", "))
	}
	var rows [][]pendingButton
	for _, profile := range profiles {
		rows = append(rows, []pendingButton{{profile, account.Action{Kind: chooseProfile, Subject: profile}}})
	}
	return t.showWhole(channel.Plain, t.translate(say.ChooseProfile), "", rows)
}

func (t *turn) help(string) error {
	var lines []string
	for _, c := range commands() {
		lines = append(lines, strings.TrimSpace("/"+c.name+" "+c.usage)+" — "+t.translate(c.about))
	}
	return t.send(t.card(channel.Plain, strings.Join(lines, "\n")+"\n\n"+t.translate(say.Help), ""), nil)
}

func (t *turn) showVersion(string) error { return t.tell(channel.Plain, say.Version, t.Version) }

func (t *turn) community(string) error {
	if t.Config.Community == "" {
		return t.tell(channel.Plain, say.NoCommunity)
	}
	return t.tell(channel.Plain, say.Community, t.Config.Community)
}
