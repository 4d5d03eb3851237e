package chat

import (
	"errors"
	"io/fs"
	"slices"

	"kelix/adapters/chat/account"
	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/say"
	"kelix/adapters/chat/workspace"
)

func (t *turn) newProject(text string) error {
	name, goal := cutWord(text)
	switch {
	case !workspace.ValidName(name):
		return t.refuse(say.BadName)
	case t.Config.Template == "":
		return t.refuse(say.NoTemplate)
	}
	if err := t.Config.CheckTemplate(); err != nil {
		t.warn(err)
		return t.refuse(say.BadTemplate)
	}
	project, err := t.projects.Create(name, t.Config.Template)
	if errors.Is(err, fs.ErrExist) {
		return t.refuse(say.NameTaken, name)
	}
	if err == nil {
		err = t.switchProject(project, say.Created)
	}
	if err != nil {
		return err
	}
	if goal != "" {
		return t.startRun(kelixArgs("start", goal))
	}
	reference, err := t.storeAction(account.Action{Kind: startGoal})
	if err != nil {
		return err
	}
	return t.askFor(reference, say.AskGoal, "")
}

func (t *turn) switchProject(project workspace.Project, news say.Phrase) error {
	if err := t.account.Change(func(c *account.Context) { c.Use(project.Name) }); err != nil {
		return err
	}
	t.project = project
	t.warn(t.tell(channel.Good, news, project.Name))
	return nil
}

func (t *turn) useProject(name string) error {
	switch project, found := t.projects.Find(name); {
	case name == "":
		return t.offerProjects()
	case found:
		return t.switchProject(project, say.Using)
	case !workspace.ValidName(name):
		return t.refuse(say.BadName)
	}
	create := t.newButton(account.Action{Kind: createProject, Subject: name}, say.Create, name)
	return &userError{tone: channel.Bad, text: t.translate(say.UnknownProject, name), buttons: [][]pendingButton{{create}}}
}

// offerProjects puts the recent ones first, and fills the card with others.
func (t *turn) offerProjects() error {
	names := slices.Clone(t.account.Context().Recent)
	for _, project := range t.projects.All() {
		if !slices.Contains(names, project.Name) {
			names = append(names, project.Name)
		}
	}
	var rows [][]pendingButton
	for _, name := range names {
		if _, found := t.projects.Find(name); found && len(rows) < rowsPerCard {
			rows = append(rows, []pendingButton{{name, account.Action{Kind: useProject, Subject: name}}})
		}
	}
	if len(rows) == 0 {
		return t.refuse(say.NoProject)
	}
	return t.show(channel.Plain, t.translate(say.ChooseProject), "", rows...)
}
