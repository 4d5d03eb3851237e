package loop

import (
	"strings"

	"kelix/loop/fault"
	"kelix/loop/guard"
)

// guard refuses a candidate that could pass the checks without doing the work.
func (a *attempt) guard() error {
	changes, err := a.Repo.Changes(a.candidate.Base, a.candidate.Tree)
	if err != nil {
		return err
	}
	if len(changes) == 0 && !a.task.Recheck && a.candidate.Arrived == nil {
		return &failure{reason: "the agent changed nothing"}
	}
	leaks, err := a.leaks(changes)
	if err != nil {
		return err
	}
	if violations := guard.Violations(changes, leaks, a.view.Config, a.task.Allow); len(violations) > 0 {
		return &failure{reason: "the agent " + strings.Join(violations, " and ") + ", which the task's allow field does not permit"}
	}
	return nil
}

// leaks finds the secrets of kelix's environment that the candidate's changes add to
// the repository.
func (a *attempt) leaks(changes []guard.Change) ([]guard.Leak, error) {
	secrets := a.Secrets.Guarded()
	if len(secrets) == 0 {
		return nil, nil
	}
	var leaks []guard.Leak
	for _, change := range changes {
		text, _, err := a.Repo.File(a.candidate.Tree, change.Path)
		tooLarge := fault.Is(err, fault.Owner)
		if err != nil && !tooLarge {
			return nil, err
		}
		for _, secret := range secrets {
			if !tooLarge && !strings.Contains(text, secret.Value) && (!change.Added || !strings.Contains(change.Path, secret.Value)) {
				continue
			}
			if isNew, err := a.adds(secret.Value, tooLarge); err != nil {
				return nil, err
			} else if isNew {
				leaks = append(leaks, guard.Leak{Path: change.Path, Variable: secret.Name})
			}
		}
	}
	return leaks, nil
}

// adds reports whether a text is new to the repository. If it is not yet known
// to be in the candidate, git is asked that too.
func (a *attempt) adds(text string, unsure bool) (bool, error) {
	if unsure {
		if found, err := a.Repo.Mentions(a.candidate.Tree, text); err != nil || !found {
			return false, err
		}
	}
	was, err := a.Repo.Mentions(a.candidate.Base, text)
	return !was, err
}
