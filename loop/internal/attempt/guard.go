package attempt

import (
	"cmp"
	"slices"
	"strings"

	"kelix/loop/fault"
	"kelix/loop/guard"
	"kelix/loop/internal/outcome"
	"kelix/loop/internal/proof"
	"kelix/loop/internal/review"
	"kelix/loop/project"
	"kelix/loop/secret"
	"kelix/loop/site"
	"kelix/planning"
)

// Guard holds a candidate to the rules of package guard, and raises the review
// level of one that passing checks say little about.
type Guard struct {
	Repo interface {
		review.Files
		Changes(from, to string) ([]guard.Change, error)
		Mentions(treeish, text string) (bool, error)
	}
	Secrets secret.Set
	Copies  func() (Copies, error)
}

// inspect looks at what the candidate changes, and is called again whenever that is new.
func (g Guard) inspect(a *Attempt) error {
	changes, err := g.allowedChanges(a)
	if err != nil {
		return err
	}
	a.changed = proof.Paths(changes)
	risks := review.AssessRisk(g.Repo, a.View.Config, a.Task, a.candidate.Changes, changes)
	for _, risk := range risks {
		requireReview(a, g.Secrets.Scrub(risk.Text))
	}
	if a.candidate.Arrived == nil { // or else the changes are none, and what was found in the work stands
		concerns := append(review.OtherConcerns(g.Repo, a.candidate.Changes, changes, risks), risks...)
		for i := range concerns {
			concerns[i].Text = g.Secrets.Scrub(concerns[i].Text)
		}
		a.setConcerns(concerns, planning.SensitiveFile, planning.BuildFile, planning.WeakenedTest, planning.NewDependency)
	}
	return nil
}

// allowedChanges refuses a candidate that could pass the checks without doing the work.
func (g Guard) allowedChanges(a *Attempt) ([]guard.Change, error) {
	changes, err := g.Repo.Changes(a.candidate.Base, a.candidate.Tree)
	if err != nil {
		return nil, err
	}
	if len(changes) == 0 && !a.Task.Recheck && a.candidate.Arrived == nil {
		return nil, &outcome.Failure{Reason: project.ChangedNothing}
	}
	leaks, err := g.leaks(a, changes)
	if err = cmp.Or(err, g.noteContent(a, changes)); err != nil {
		return nil, err
	}
	judged := changes
	if a.View.Config.Proof.IsOn() { // which then sees whether each test still runs
		judged = review.WithMovedTests(g.Repo, a.View.Config, a.candidate.Changes, changes)
	}
	if violations := guard.Violations(judged, leaks, a.View.Config, a.Task.Allow); len(violations) > 0 {
		refused := &outcome.Failure{Reason: "the agent " + strings.Join(violations, " and ") + ", which the task's allow field does not permit"}
		if len(violations) > 1 { // the reason may be cut short
			refused.Output = strings.Join(violations, "\n")
		}
		return nil, refused
	}
	return changes, nil
}

// leaks finds the secrets of kelix's environment, and of the files that it copies, that the
// candidate's changes add to the repository.
func (g Guard) leaks(a *Attempt, changes []guard.Change) (leaks []guard.Leak, err error) {
	copies, err := g.Copies()
	secrets := append(g.Secrets.Guarded(), copies.values...)
	if err != nil || len(secrets)+len(copies.whole) == 0 {
		return nil, err
	}
	var inLargeFiles []guard.Leak
	for _, change := range changes {
		text, _, err := g.Repo.File(a.candidate.Tree, change.Path)
		tooLarge := fault.Is(err, fault.Owner)
		if err != nil && !tooLarge {
			return nil, err
		}
		if whole := g.copiedWhole(a, copies, change.Path, text); len(whole) > 0 {
			leaks = append(leaks, whole...)
			continue
		}
		for _, secret := range secrets {
			if !tooLarge && !strings.Contains(text, secret.Value) && (!change.Added || !strings.Contains(change.Path, secret.Value)) {
				continue
			}
			leak := guard.Leak{Path: change.Path, Variable: secret.Name}
			if slices.Contains(copies.values, secret) {
				leak = guard.Leak{Path: change.Path, CopyOf: secret.Name}
			}
			if isNew, err := g.adds(a, secret.Value, tooLarge); err != nil {
				return nil, err
			} else if isNew && tooLarge {
				inLargeFiles = append(inLargeFiles, leak)
			} else if isNew {
				leaks = append(leaks, leak)
			}
		}
	}
	// Git says only that some file has the secret, so a large one is blamed if no other is.
	if !slices.ContainsFunc(leaks, func(leak guard.Leak) bool { return !guard.Matches(a.Task.Allow, leak.Path) }) {
		leaks = append(leaks, inLargeFiles...)
	}
	return slices.Compact(leaks), nil
}

// adds reports whether a text is new to the repository. If it is not yet known
// to be in the candidate, git is asked that too.
func (g Guard) adds(a *Attempt, text string, isUnsure bool) (bool, error) {
	if isUnsure {
		if found, err := g.Repo.Mentions(a.candidate.Tree, text); err != nil || !found {
			return false, err
		}
	}
	was, err := g.Repo.Mentions(a.candidate.Base, text)
	return !was, err
}

// requireReview has the task reviewed before it lands, on this attempt and on later ones.
func requireReview(a *Attempt, reason string) {
	const mostReasons, longestReason = 10, 200
	if reason = planning.OneLine(reason, longestReason); !slices.Contains(a.Record.Raised, reason) && len(a.Record.Raised) < mostReasons {
		a.Record.Raised = append(a.Record.Raised, reason)
	}
}

// applyAgentDoubts takes in the doubts that an executor has of its own work.
func applyAgentDoubts(a *Attempt, result site.Result) {
	const longestSummary = 600
	doubt := func(kind planning.ConcernKind, text string) {
		requireReview(a, text)
		a.setConcerns([]planning.Concern{{Kind: kind, Text: text}})
	}
	if result.Confidence == "low" {
		doubt(planning.LowConfidence, "the agent's confidence is low")
	}
	if result.ContractChanged {
		doubt(planning.ContractChange, "the agent says that it changed a contract")
		a.Record.Upheaval = strings.TrimSuffix("has changed its contract: "+planning.OneLine(result.Summary, longestSummary), ": ")
	}
}
