package chat

import (
	"slices"
	"strings"

	"kelix/adapters/chat/account"
	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/say"
)

func (t *turn) settings(text string) error {
	switch strings.TrimPrefix(strings.ToLower(text), "language ") {
	case "":
		return t.showSettings()
	case "en", "english":
		t.language = say.English
	case "zh", "chinese", "中文":
		t.language = say.Chinese
	default:
		return t.usageError()
	}
	if err := t.account.Change(func(c *account.Context) { c.Preferences.Language = t.language }); err != nil {
		return err
	}
	return t.tell(channel.Good, say.Preferences)
}

func (t *turn) showSettings() error {
	var config string
	if project, found := t.projects.Find(t.account.Context().Current); found {
		t.project = project
		out, err := t.runKelix(kelixArgs("config"))
		if err != nil {
			return err
		}
		config = out.Stdout + out.Stderr
	}
	return t.show(channel.Plain, t.translate(say.Preferences), config, []pendingButton{
		{"English", account.Action{Kind: setLanguage, Subject: string(say.English)}},
		{"中文", account.Action{Kind: setLanguage, Subject: string(say.Chinese)}},
	})
}

// setProfile is the only way from chat to a project's config.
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
