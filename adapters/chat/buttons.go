package chat

import (
	"kelix/adapters/chat/account"
	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/say"
	"kelix/adapters/chat/workspace"
)

// The kinds of action. Their names are stored, and so are fixed.
const (
	showMore        account.Kind = "more"
	useProject      account.Kind = "use"
	createProject   account.Kind = "create"
	startGoal       account.Kind = "start"
	runLoop         account.Kind = "run"
	approveProposed account.Kind = "approve-proposed"
	approveHeld     account.Kind = "approve-held"
	rejectHeld      account.Kind = "reject-held"
	answerTask      account.Kind = "answer"
	decide          account.Kind = "decide"
	passRequirement account.Kind = "pass"
	failRequirement account.Kind = "fail"
	removePhase     account.Kind = "remove-phase"
	keepPhase       account.Kind = "keep-phase"
	setLanguage     account.Kind = "language"
	chooseProfile   account.Kind = "profile"
	changeSetting   account.Kind = "setting"
	showConfig      account.Kind = "config"
	showNeed        account.Kind = "need"
	showLanded      account.Kind = "landed"
)

// button is how one kind of action is carried out.
type button struct {
	command  string                            // whose name its cards bear
	reusable bool                              // pressing it again does no harm
	check    func(*turn, account.Action) error // refuses it if what it showed has changed
	ask      *say.Phrase                       // for its text, if it has none
	act      func(*turn, account.Action) error
}

func buttons() map[account.Kind]button {
	return map[account.Kind]button{
		showMore:        {reusable: true, act: func(t *turn, a account.Action) error { return t.show(channel.Plain, "", a.Text) }},
		useProject:      {command: "use", reusable: true, act: onSubject((*turn).useProject)},
		createProject:   {command: "new-project", act: onSubject((*turn).newProject)},
		startGoal:       {command: "new-project", ask: &say.AskGoal, act: func(t *turn, a account.Action) error { return t.startRun(kelixArgs("start", a.Text)) }},
		runLoop:         {command: "run", act: func(t *turn, _ account.Action) error { return t.startRun(kelixArgs("loop")) }},
		approveProposed: {command: "approve", check: (*turn).stillProposed, act: func(t *turn, a account.Action) error { return t.approveProposals(a.Proposals) }},
		approveHeld:     {command: "approve", check: (*turn).stillHeld, act: func(t *turn, a account.Action) error { return t.approveHeld(a.Subject, a.Shown) }},
		rejectHeld:      {command: "reject", check: (*turn).stillHeld, ask: &say.AskWhy, act: (*turn).reject},
		answerTask:      {command: "answer", check: (*turn).stillBlocked, ask: &say.AskAnswer, act: (*turn).answer},
		decide:          {command: discussPhase, ask: &say.AskDecision, act: (*turn).decide},
		passRequirement: {command: "verify-work", check: (*turn).sameRequirement, act: (*turn).passRequirement},
		failRequirement: {command: "verify-work", check: (*turn).sameRequirement, ask: &say.AskWhatFails, act: (*turn).failRequirement},
		removePhase:     {command: "remove-phase", check: (*turn).samePhase, act: (*turn).removePhase},
		keepPhase:       {command: "remove-phase", check: (*turn).samePhase, act: (*turn).keepPhase},
		setLanguage:     {command: "settings", reusable: true, act: onSubject((*turn).settings)},
		chooseProfile:   {command: "set-profile", act: onSubject((*turn).setProfile)},
		changeSetting:   {command: "settings", reusable: true, act: func(t *turn, a account.Action) error { return t.changeSetting(a.Subject, a.Text) }},
		showConfig:      {command: "settings", reusable: true, act: func(t *turn, _ account.Action) error { return t.showConfig() }},
		showNeed:        {command: "report", reusable: true, act: onSubject((*turn).showNeed)},
		showLanded:      {command: "log", reusable: true, act: func(t *turn, a account.Action) error { return t.runAndShow(kelixArgs("log --landed", a.Subject)) }},
	}
}

func onSubject(act func(*turn, string) error) func(*turn, account.Action) error {
	return func(t *turn, a account.Action) error { return act(t, a.Subject) }
}

// openAction returns a stored action that may still be carried out, and enters the project of its card.
func (t *turn) openAction(reference string) (account.Action, button, error) {
	action, found := t.account.Action(reference)
	b, known := buttons()[action.Kind]
	if !found || !known || action.User != t.name || action.Project != (workspace.Project{}) && !t.canAccess(action.Project) {
		return action, b, t.refuse(say.NotYours)
	}
	t.project, t.command = action.Project, b.command
	switch {
	case action.Used:
		return action, b, t.refuse(say.Used)
	case b.check != nil:
		return action, b, b.check(t, action)
	}
	return action, b, nil
}

// press carries out a stored action. The text is what the user has sent on being asked for one.
func (t *turn) press(reference, text string) error {
	action, b, err := t.openAction(reference)
	if err != nil {
		return err
	}
	if b.ask != nil && action.Text == "" {
		if action.Text = text; text == "" {
			return t.askFor(reference, *b.ask, action.Subject)
		}
	}
	switch err := b.act(t, action); {
	case err != nil:
		return err
	case b.reusable:
		t.wait = untouched
	default:
		t.moveOn()
		t.warn(t.account.Spend(reference, action))
	}
	return nil
}

// canAccess reports whether the name still leads the user to that repository.
func (u *user) canAccess(project workspace.Project) bool {
	now, found := u.projects.Find(project.Name)
	return found && now == project
}

// staleUnless is a check's verdict.
func (t *turn) staleUnless(same bool, err error) error {
	if err == nil && !same {
		return t.refuse(say.Stale)
	}
	return err
}

func (t *turn) runButton() []pendingButton {
	return []pendingButton{t.newButton(account.Action{Kind: runLoop}, say.Run)}
}
