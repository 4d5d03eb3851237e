package check

import (
	"encoding/json"

	"kelix/loop/config"
	"kelix/loop/project"
)

// resultStore is beyond the project's ports, so a store may lack it. The tip's checks then run again.
type resultStore interface {
	CheckResult(key string) string
	KeepCheckResult(key, text string)
}

func (c Checker) resultKey(settings config.Config, tree, command string) (resultStore, string, error) {
	store, _ := c.Shell.Log.Transcripts.(resultStore)
	key, err := c.Key(settings, tree, []string{command})
	if c.readsScope(tree, command) {
		key += project.Digest(c.Shell.Scope.variables()...)
	}
	return store, project.Digest(key, project.Digest(settings.Proof.Results...)), err
}

// Remember keeps the results of a whole run of a command. A candidate's are the next tip's.
func (c Checker) Remember(settings config.Config, tree string, ran *Command) error {
	store, key, err := c.resultKey(settings, tree, ran.Text)
	if store == nil || err != nil {
		return err
	}
	text, err := json.Marshal(ran)
	store.KeepCheckResult(key, string(text))
	return err
}

// Recall returns what was remembered for the same code, or nil.
func (c Checker) Recall(settings config.Config, tree, command string) (ran *Command, err error) {
	store, key, err := c.resultKey(settings, tree, command)
	if store != nil && json.Unmarshal([]byte(store.CheckResult(key)), &ran) != nil {
		ran = nil
	}
	return ran, err
}
