package chat

import (
	"kelix/adapters/chat/account"
	"kelix/adapters/chat/say"
	"kelix/loop/overview"
	"kelix/planning"
)

// typedAnswer is for the question on the user's latest card, as a button's is.
func (t *turn) typedAnswer(text string) error {
	task, words, err := t.taskAndWords(text)
	if err != nil {
		return err
	}
	return t.answer(account.Action{Subject: task.ID, Shown: task.Revision, Text: words})
}

func (t *turn) typedRejection(text string) error {
	task, words, err := t.taskAndWords(text)
	if err != nil {
		return err
	}
	return t.reject(account.Action{Subject: task.ID, Shown: task.Change, Text: words})
}

// taskAndWords refuses words about a question or a change whose card the user has not had, and sends that card.
func (t *turn) taskAndWords(text string) (task overview.TaskStatus, words string, err error) {
	reference, words := cutWord(text)
	status, err := t.status()
	if err != nil {
		return task, "", err
	}
	task, found := findTask(status, reference)
	switch {
	case !found:
		return task, "", t.refuse(say.NoTask, excerpt(reference))
	case isOnForge(task):
		return task, "", t.refuse(say.InRequest, task.ID, task.Request)
	}
	isNews, err := t.alertIfNews(status, task)
	if err == nil && isNews {
		err = t.refuse(say.ReadFirst, task.ID)
	}
	return task, words, err
}

func (t *turn) stillBlocked(a account.Action) error {
	status, err := t.status()
	task, _ := findTask(status, a.Subject)
	return t.staleUnless(task.State == planning.Blocked && task.Revision == a.Shown, err)
}

func (t *turn) answer(a account.Action) error {
	return t.runWithWords(withFlag(kelixArgs("answer", a.Subject, fromInput), "revision", a.Shown), a.Text, t.runButton())
}

// reject has no change to name for work that has landed.
func (t *turn) reject(a account.Action) error {
	return t.runWithWords(withFlag(kelixArgs("reject", a.Subject, fromInput), "change", a.Shown), a.Text, t.runButton())
}
