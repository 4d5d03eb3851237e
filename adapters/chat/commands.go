package chat

import (
	"slices"
	"strings"

	"kelix/adapters/chat/say"
	"kelix/planning"
)

// command is one that a user can type. It has either args or act.
type command struct {
	name     string
	usage    string // a word in brackets may be left out
	about    say.Phrase
	anywhere bool // it needs no current project
	long     bool // its args run an agent or the checks
	looks    bool // it changes no plan, so a wait for a text outlasts it
	lines    bool // its text keeps its lines
	args     arguments
	act      func(t *turn, text string) error
}

// arguments turn what follows a command's name into kelix's arguments.
type arguments func(t *turn, text string) ([]string, error)

const discussPhase, listAssumptions = "discuss-phase", "list-phase-assumptions"

func commands() []command {
	return []command{
		{name: "new-project", usage: "NAME [GOAL]", about: say.NewProject, lines: true, anywhere: true, act: (*turn).newProject},
		{name: "use", usage: "[NAME]", about: say.Use, looks: true, anywhere: true, act: (*turn).useProject},
		{name: "plan-goal", usage: "GOAL", about: say.PlanGoal, lines: true, long: true, args: withText("plan")},
		{name: discussPhase, usage: "[PHASE]", about: say.DiscussPhase, long: true, args: withPhase("discuss --json")},
		{name: listAssumptions, usage: "[PHASE]", about: say.Assumptions, long: true, args: withPhase("discuss --assumptions")},
		{name: "plan-phase", usage: "[PHASE]", about: say.PlanPhase, long: true, args: withPhaseFlag("plan")},
		{name: "plan-milestone-gaps", about: say.PlanGaps, long: true, args: withText("plan --gaps")},
		{name: "execute-phase", usage: "[PHASE]", about: say.ExecutePhase, long: true, args: withPhaseFlag("loop")},
		{name: "quick", usage: "TEXT", about: say.Quick, lines: true, long: true, args: withTask("quick")},
		{name: "debug", usage: "SYMPTOM", about: say.Debug, lines: true, long: true, args: withText("debug")},
		{name: "verify-work", usage: "[PHASE]", about: say.VerifyWork, looks: true, act: (*turn).verifyWork},
		{name: "new-milestone", usage: "TITLE", about: say.NewMilestone, args: withText("milestone", "new")},
		{name: "audit-milestone", usage: "[ID]", about: say.AuditMilestone, long: true, args: withText("milestone", "audit")},
		{name: "complete-milestone", usage: "[ID]", about: say.CompleteMilestone, long: true, args: withText("milestone", "complete")},
		{name: "add-phase", usage: "TITLE", about: say.AddPhase, args: withText("phase", "add")},
		{name: "insert-phase", usage: "AFTER TITLE", about: say.InsertPhase, args: insertPhaseArgs},
		{name: "remove-phase", usage: "PHASE", about: say.RemovePhase, act: (*turn).askToRemove},
		{name: "progress", about: say.Progress, looks: true, args: withText("status")},
		{name: "health", about: say.Health, long: true, args: withText("doctor")},
		{name: "map-codebase", about: say.MapCodebase, long: true, args: withText("research --codebase")},
		{name: "pause-work", usage: "[NOTE]", about: say.PauseWork, lines: true, act: (*turn).pauseWork},
		{name: "resume-work", about: say.ResumeWork, act: (*turn).resumeWork},
		{name: "add-todo", usage: "TEXT", about: say.AddTodo, lines: true, args: withTask("add --proposed")},
		{name: "check-todos", about: say.CheckTodos, looks: true, act: (*turn).checkTodos},
		{name: "settings", usage: "[KEY [VALUE]]", about: say.Settings, looks: true, anywhere: true, act: (*turn).settings},
		{name: "set-profile", usage: "[NAME]", about: say.SetProfile, act: (*turn).setProfile},
		{name: "approve", usage: "[ID...]", about: say.ApproveTask, act: (*turn).approve},
		{name: "reject", usage: "ID WHY", about: say.RejectTask, lines: true, act: (*turn).typedRejection},
		{name: "answer", usage: "ID TEXT", about: say.AnswerTask, lines: true, act: (*turn).typedAnswer},
		{name: "report", usage: "[SPAN]", about: say.Report, looks: true, act: (*turn).report},
		{name: "gate", usage: "[PHASE]", about: say.ShowGate, looks: true, args: gateArgs},
		{name: "log", usage: "[TASK] [diff|full|landed]", about: say.Log, looks: true, args: logArgs},
		{name: "cancel", about: say.Cancel, anywhere: true, act: (*turn).cancel},
		{name: "help", about: say.ShowHelp, looks: true, anywhere: true, act: (*turn).help},
		{name: "update", about: say.Update, looks: true, anywhere: true, act: (*turn).showVersion},
		{name: "join-discord", about: say.JoinDiscord, looks: true, anywhere: true, act: (*turn).community},
	}
}

func commandNamed(name string) (command, bool) {
	for _, c := range commands() {
		if c.name == name {
			return c, true
		}
	}
	return command{}, false
}

func (c command) fewestWords() int {
	return len(slices.DeleteFunc(strings.Fields(c.usage), func(word string) bool { return word[0] == '[' }))
}

func withText(verb string, first ...string) arguments {
	return func(_ *turn, text string) ([]string, error) {
		return kelixArgs(verb, slices.Concat(first, []string{text})...), nil
	}
}

func withTask(verb string) arguments {
	return func(_ *turn, text string) ([]string, error) { return kelixArgs(verb, taskText(text)), nil }
}

// taskText makes chat text a task with no field and no command. What a title
// cannot hold reaches the agent as a note.
func taskText(text string) string {
	title := planning.PlainTitle(strings.NewReplacer("|", "¦", "｜", "¦").Replace(text))
	if title == text {
		return title
	}
	return title + "\n" + planning.Details(text, longestMessage)
}

func withPhase(verb string) arguments {
	return func(t *turn, text string) ([]string, error) {
		phase, _, err := t.phase(text)
		return kelixArgs(verb, phase.ID), err
	}
}

func withPhaseFlag(verb string) arguments {
	return func(t *turn, text string) ([]string, error) {
		phase, _, err := t.phase(text)
		return withFlag(kelixArgs(verb), "phase", phase.ID), err
	}
}

func insertPhaseArgs(t *turn, text string) ([]string, error) {
	after, title, _ := strings.Cut(text, " ")
	phase, _, err := t.phase(after)
	return kelixArgs("phase", "insert", phase.ID, title), err
}

// gateArgs leaves it to kelix to find a phase that the roadmap no longer has.
func gateArgs(t *turn, text string) ([]string, error) {
	status, err := t.status()
	if phase, found := findPhase(status.Phases, text); found {
		text = phase.ID
	}
	return kelixArgs("gate", text), err
}

func logArgs(t *turn, text string) ([]string, error) {
	verb, task := "log", ""
	for _, word := range strings.Fields(text) {
		switch option := strings.TrimLeft(word, "-—"); { // phones turn two hyphens into a dash
		case option == "diff" || option == "full" || option == "landed":
			verb += " --" + option
		case task != "":
			return nil, t.usageError()
		default:
			task = word
		}
	}
	return kelixArgs(verb, task), nil
}
