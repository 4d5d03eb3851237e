package chat

import (
	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/say"
)

// askFor has the user's next plain text go to a stored action.
func (t *turn) askFor(reference string, question say.Phrase, subject string) error {
	if _, err := t.account.Await(reference); err != nil {
		return err
	}
	t.wait = asked
	return t.show(channel.NeedsYou, t.question(question, subject), "")
}

func (t *turn) question(question say.Phrase, subject string) string {
	if subject == "" {
		return t.translate(question)
	}
	return t.translate(question, subject)
}

// waitEffect is what a turn means for a text that the bridge is waiting for.
type waitEffect int

const (
	interrupted waitEffect = iota // by a slip, a refusal or a look at something
	untouched                     // by a button that only shows more
	asked                         // anew, for this text or another
	movedOn                       // so that no later remark is taken for the text
)

// moveOn notes that the user has changed something, and has not been asked for a text on the way.
func (t *turn) moveOn() {
	if t.wait != asked {
		t.wait = movedOn
	}
}

// settleWait ends the wait, or says that it goes on.
func (t *turn) settleWait() error {
	reference := t.account.Awaited()
	switch {
	case reference == "" || t.wait == asked || t.wait == untouched:
		return nil
	case t.wait == movedOn:
		_, err := t.account.Await("")
		return err
	}
	// If the action has gone stale, the text is told so when it comes.
	if action, b, err := t.openAction(reference); err == nil && b.ask != nil {
		return t.show(channel.NeedsYou, t.translate(say.StillWaiting)+"\n"+t.question(*b.ask, action.Subject), "")
	}
	return nil
}

func (t *turn) cancel(string) error {
	before, err := t.account.Await("")
	switch {
	case err != nil:
		return err
	case before == "":
		return t.tell(channel.Plain, say.NothingAwaited)
	}
	return t.tell(channel.Plain, say.Cancelled)
}
