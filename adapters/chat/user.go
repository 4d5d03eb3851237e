package chat

import (
	"errors"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"

	"kelix/adapters/chat/account"
	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/say"
	"kelix/adapters/chat/workspace"
	"kelix/planning"
)

// user is someone on an allow list.
type user struct {
	*bridge
	id, name     string // as in "1001" and "telegram:1001"
	channel      channel.Channel
	account      *account.Account
	projects     workspace.Workspace
	inboxChanged chan struct{} // there may be something in the inbox
	alertMutex   sync.Mutex    // held from finding a need to noting that it was told
}

// turn is one exchange with a user.
type turn struct {
	*user
	language say.Language
	project  workspace.Project // the zero value where none applies
	command  string
	wait     waitEffect
}

func (u *user) turn(project workspace.Project, command string) *turn {
	return &turn{user: u, language: u.account.Context().Preferences.Language, project: project, command: command}
}

func (u *user) warn(err error) {
	if err != nil && u.sending.Err() == nil {
		u.Log(u.name + ": " + u.secrets.Scrub(err.Error()))
	}
}

// serve acts on the user's messages, in their order.
func (u *user) serve() {
	for u.stopping.Err() == nil {
		in, ok, err := u.account.Next()
		if u.warn(err); ok {
			t := u.turn(workspace.Project{}, "")
			t.showError(t.handle(in))
			t.warn(t.settleWait())
			continue
		}
		select {
		case <-u.inboxChanged:
		case <-u.stopping.Done():
		}
	}
}

func (t *turn) handle(in channel.Incoming) error {
	t.warn(t.account.Change(func(*account.Context) {}))
	name, text, isCommand := parseMessage(in.Text)
	switch {
	case in.Button != "":
		return t.press(in.Button, "")
	case len(in.Text) > longestMessage:
		return t.refuse(say.TooLong)
	case isCommand:
		return t.runCommand(name, text)
	}
	switch awaited, err := t.account.Await(""); {
	case err != nil:
		return err
	case awaited != "":
		return t.press(awaited, plainLines(in.Text))
	}
	return t.refuse(say.NoCommand)
}

func (t *turn) runCommand(name, text string) error {
	if name == "start" { // Telegram sends it when a chat is opened
		name, text = "help", ""
	}
	c, known := commandNamed(name)
	if !known {
		if near := nearestCommand(name); near != "" {
			return t.refuse(say.Nearest, excerpt(name), near)
		}
		return t.refuse(say.Unknown, excerpt(name))
	}
	t.command = c.name
	if !c.anywhere && !t.enterCurrentProject() {
		return t.refuse(say.NoProject)
	}
	if words := len(strings.Fields(text)); words < c.fewestWords() || c.usage == "" && words > 0 {
		return t.usageError()
	}
	if !c.lines {
		text = oneLine(text)
	}
	err := c.run(t, text)
	if err == nil && !c.looks {
		t.moveOn()
	}
	return err
}

func (t *turn) enterCurrentProject() (found bool) {
	t.project, found = t.projects.Find(t.account.Context().Current)
	return found
}

func (c command) run(t *turn, text string) error {
	if c.act != nil {
		return c.act(t, text)
	}
	args, err := c.args(t, text)
	switch {
	case err != nil:
		return err
	case c.long:
		return t.startRun(args)
	}
	return t.runAndShow(args)
}

func (t *turn) usageError() error {
	c, _ := commandNamed(t.command)
	return t.refuse(say.Usage, c.name, c.usage)
}

// nearestCommand returns the command that is a few slips away, or else one that has the name in it.
func nearestCommand(name string) (best string) {
	// People also know kelix from a terminal.
	if own, ok := map[string]string{
		"status": "progress", "loop": "execute-phase", "run": "execute-phase", "stop": "pause-work", "resume": "resume-work", "doctor": "health",
		"plan": "plan-goal", "add": "add-todo", "accept": "verify-work", "research": "map-codebase", "config": "settings",
	}[name]; ok {
		return own
	}
	name = excerpt(name)
	least := max(3, len(name)/3+1)
	for _, c := range commands() {
		if distance := levenshtein.ComputeDistance(name, c.name); distance < least {
			best, least = c.name, distance
		} else if best == "" && len(name) > 2 && strings.Contains(c.name, name) {
			best, least = c.name, 2
		}
	}
	return best
}

// excerpt shortens what the user typed, to quote it back.
func excerpt(text string) string { return planning.OneLine(text, 80) }

// userError is an error that is the user's to read.
type userError struct {
	tone         channel.Tone
	text, output string
	buttons      [][]pendingButton
}

func (r *userError) Error() string { return r.text + " " + r.output }

func (t *turn) refuse(phrase say.Phrase, blanks ...string) error {
	return &userError{tone: channel.Bad, text: t.translate(phrase, blanks...)}
}

// showError tells the user why nothing came of their message.
func (t *turn) showError(err error) {
	if err == nil {
		return
	}
	r, ok := errors.AsType[*userError](err)
	if !ok {
		t.warn(err)
		r = &userError{tone: channel.Bad, text: t.translate(say.Trouble)}
	}
	t.warn(t.show(r.tone, r.text, r.output, r.buttons...))
}
