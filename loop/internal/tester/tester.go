// Package tester has an agent write a phase's acceptance tests before any of its work is done.
package tester

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/guard"
	"kelix/loop/internal/outcome"
	"kelix/loop/internal/proof"
	"kelix/loop/internal/role"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/planning"
)

// Tester is for use while no task runs.
type Tester struct {
	Plan interface {
		CommitEdits(subject string, edit func(*project.View) (project.Edits, error)) (*project.View, error)
		Note(update func(*ledger.Ledger)) error
	}
	Asker  role.Asker
	Prover proof.Prover
}

// WriteTests stores those of the tester's tests for the active phase that fail on the tip.
func (t Tester) WriteTests(ctx context.Context, v *project.View) error {
	phase, record := v.Plan.Active, v.Ledger.Tester
	if record == nil || record.Phase != phase.ID {
		record = &ledger.Tester{Phase: phase.ID}
	}
	var remark string
	if record.Files == nil {
		if err := t.ask(ctx, v, record); role.IsUnusable(err) {
			remark = "The tester gave nothing of use: " + err.Error()
		} else if err != nil {
			return err
		}
	}
	kept, err := t.failingOnTip(ctx, v, record)
	if err != nil {
		return err
	}
	if dropped := len(record.Tests) - len(kept); dropped > 0 {
		remark = fmt.Sprintf("%d of the tester's %d files were dropped, since they did not fail without the phase's work.", dropped, len(record.Tests))
	}
	var edits project.Edits
	for _, test := range kept {
		if edit := (branch.Edit{Name: test.StoredAt(phase.Phase), Text: record.Files[test.Path]}); !slices.Contains(edits, edit) {
			edits = append(edits, edit)
		}
	}
	edits = append(edits, branch.Edit{Name: planning.AcceptanceFile(phase.Phase), Text: planning.AcceptanceText(phase.Phase, kept, remark)})
	if _, err := t.Plan.CommitEdits("store the acceptance tests of phase "+phase.ID, func(*project.View) (project.Edits, error) { return slices.Clone(edits), nil }); err != nil {
		return err
	}
	if remark != "" {
		t.Asker.Caller.Log.Report(event.Notice{Text: "phase " + phase.ID + ": " + remark})
	}
	return t.Plan.Note(func(l *ledger.Ledger) { l.Tester = nil })
}

// ask puts the tester's files into the record, so that a run which dies need not pay for them again.
func (t Tester) ask(ctx context.Context, v *project.View, record *ledger.Tester) error {
	view, phase := role.ViewOf(v), v.Plan.Active
	note := func() error { return t.Plan.Note(func(l *ledger.Ledger) { l.Tester = record }) }
	input := prompt.Input{Checks: v.Config.Verify.Commands, State: view.State.String(), Context: view.Context, Requirements: project.ToBeTested(phase)}
	return t.Asker.Ask(ctx, view, role.Request{
		Role: config.Tester, Template: prompt.Tester, Title: "write the tests of phase " + phase.ID, Phase: phase.ID, Spent: record.Unusable,
		Prompt: func() (branch.Files, prompt.Input) { return view.Files, input },
		OnFailure: func(spent int) error {
			record.Unusable = spent
			return note()
		},
		UseReply: func(reply role.Reply) (summary string, err error) {
			if record.Tests, record.Files, err = t.read(v, reply); err != nil {
				return "", err
			}
			return fmt.Sprintf("wrote %d test files", len(record.Files)), note()
		},
	})
}

func (t Tester) read(v *project.View, reply role.Reply) (tests []planning.AcceptanceTest, files map[string]string, err error) {
	if reply.Tests == nil {
		return nil, nil, &outcome.Failure{Reason: `it wrote no "tests" to ` + prompt.ResultFile}
	}
	tree, err := reply.Snapshot()
	if err != nil {
		return nil, nil, err
	}
	files = map[string]string{}
	for _, group := range reply.Tests {
		requirement := v.Plan.Requirement(group.Requirement)
		if !slices.Contains(v.Plan.Active.Coverage, requirement) {
			return nil, nil, &outcome.Failure{Reason: fmt.Sprintf("%q is no requirement of phase %s", group.Requirement, v.Plan.ActiveID())}
		}
		for _, path := range group.Paths() {
			test := planning.AcceptanceTest{Requirement: requirement.ID, Path: path}
			if files[path], err = t.readFile(v, tree, test); err != nil {
				return nil, nil, err
			}
			if !slices.Contains(tests, test) {
				tests = append(tests, test)
			}
		}
	}
	return tests, files, nil
}

func (t Tester) readFile(v *project.View, tree string, test planning.AcceptanceTest) (string, error) {
	const largest = 1 << 20
	refuse := func(why string) (string, error) {
		return "", &outcome.Failure{Reason: fmt.Sprintf("%q %s", test.Path, why)}
	}
	if !test.IsInProject() {
		return refuse("is no path from the project's folder")
	}
	_, isOld, oldErr := t.Prover.Repo.File(v.Tip, test.Path)
	text, isThere, err := t.Prover.Repo.File(tree, test.Path)
	switch {
	case isOld:
		return refuse("was there before, and executors may have to change it; write new files")
	case !isThere || text == "" && err == nil:
		return refuse("was not written, is empty, or is ignored by git")
	case len(text) > largest || isThere && err != nil:
		return refuse("is over 1 MB")
	case !proof.IsTestFile(v.Config, test.Path):
		return refuse("is not named or placed as this project's tests are")
	case len(guard.Violations([]guard.Change{{Path: test.Path, Added: true}}, nil, v.Config, nil)) > 0:
		return refuse("is protected")
	}
	return t.Asker.Caller.Log.Secrets.Scrub(text), cmp.Or(err, oldErr)
}

// failingOnTip tries each requirement's files by themselves, since one that does not compile may take others with it.
func (t Tester) failingOnTip(ctx context.Context, v *project.View, record *ledger.Tester) (kept []planning.AcceptanceTest, err error) {
	for _, requirement := range v.Plan.Active.Coverage {
		files := map[string]string{}
		for _, test := range record.Tests {
			if test.Requirement == requirement.ID {
				files[test.Path] = record.Files[test.Path]
			}
		}
		failing, err := t.Prover.FailingFiles(ctx, v.Config, v.Plan.ActiveID(), v.Tip, files)
		if err != nil {
			return nil, err
		}
		for _, path := range failing {
			kept = append(kept, planning.AcceptanceTest{Requirement: requirement.ID, Path: path})
		}
	}
	return kept, nil
}
