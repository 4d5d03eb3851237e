package proof

import (
	"fmt"
	"slices"
	"strings"

	"kelix/loop/config"
	"kelix/loop/guard"
	"kelix/loop/internal/outcome"
	"kelix/loop/prompt"
	"kelix/planning"
)

// IsTestFirst reports whether a task is to be done test-first. Only the owner can turn that off.
func IsTestFirst(c config.Config, task *planning.TaskStatus) bool {
	if own := task.TDD; own != nil && (*own || !task.Unapproved) {
		return *own
	}
	return c.Verify.TDD
}

// IsRequired reports whether a task's change to source has to be proved, unless its executor says why it cannot be.
func IsRequired(c config.Config, task *planning.TaskStatus) bool {
	return c.Proof.IsRequired() && !task.NoProof
}

// Refusal returns why a task's change may not land with this finding, or nil. NoTest is the executor's excuse.
func (f Finding) Refusal(c config.Config, task *planning.TaskStatus, noTest string) error {
	isAskedFor := task.TDD != nil && *task.TDD
	switch {
	case f.Grade == planning.Proved || f.IsUndecided || f.IsEmpty:
	case IsTestFirst(c, task) && (isAskedFor || !f.IsDocsOnly):
		return &outcome.Failure{Reason: "the task is test-first, but " + f.Reason, Output: f.Advice}
	case IsRequired(c, task) && noTest == "" && (len(f.Source) > 0 || task.Proves() != nil):
		const excuse = `If no test can tell the change from the old code, as with a refactoring, say why in the result's "no_test".`
		return &outcome.Failure{Reason: "the change is not proved: " + f.Reason, Output: strings.TrimSpace(f.Advice + "\n" + excuse)}
	}
	return nil
}

// Excused returns the proof with the executor's reason for having no test, if it needs one.
func (f Finding) Excused(noTest string) planning.Proof {
	if f.Grade != planning.Proved && noTest != "" {
		f.Reason = planning.ExcusedByExecutor + noTest
	}
	return f.Proof
}

// Unallowed returns the changed tests whose files a task's allow field does not name.
func (f Finding) Unallowed(task *planning.TaskStatus) []ChangedTest {
	return where(f.Changed, func(test ChangedTest) bool { return !guard.Matches(task.Allow, test.File) })
}

// Hold says why only the owner may let changed tests land, or is "". Proves lists the requirements that each test proves.
func Hold(changed []ChangedTest, task *planning.TaskStatus, proves map[string][]string) string {
	var found []string
	for _, test := range changed {
		others := where(proves[test.Name], func(id string) bool {
			return !slices.ContainsFunc(task.Requirements, func(cited *planning.RequirementStatus) bool { return cited.ID == id })
		})
		if len(others) > 0 && !test.OnlyStopsLoading {
			found = append(found, fmt.Sprintf("%s, which proves %s", test.Name, planning.List(slices.Compact(others))))
		}
	}
	if len(found) == 0 {
		return ""
	}
	return "it changes the test " + planning.List(found)
}

// Describe shows changed tests to a reviewer.
func Describe(changed []ChangedTest) string {
	const mostShown, longestOutput, longestText = 10, 1500, 2000
	var parts []string
	for i, test := range changed {
		part := fmt.Sprintf("## %s %s", test.Name, test.What)
		if i < mostShown && test.Text != "" {
			part += fmt.Sprintf("\n\nAs it was in %s:\n\n%s", test.File, prompt.Excerpt(test.Text, longestText))
		}
		if i < mostShown && test.Output != "" {
			part += "\n\nOn the changed code, it gives:\n\n" + prompt.Excerpt(test.Output, longestOutput)
		}
		parts = append(parts, part)
	}
	const longest = 40 << 10
	return prompt.Excerpt(strings.Join(parts, "\n\n"), longest)
}
