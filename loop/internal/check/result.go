// Package check runs the project's set-up and checks on a tree.
package check

import (
	"fmt"
	"slices"
	"strings"

	"kelix/internal/testresult"
	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/internal/outcome"
	"kelix/loop/prompt"
	"kelix/loop/shell"
	"kelix/loop/site"
)

// Result is what came of checking one tree. The commands run up to the first that fails.
type Result struct {
	Ran     []*Command
	Printed string   // the commands with the gist of their output, for a reviewer
	Failed  *Command // nil if all passed
}

// Command is one run of a check or of a set-up command.
type Command struct {
	Step       event.Step
	Text       string
	Exit       site.Exit
	Reason     string // why it failed
	Output     string
	Transcript string
	// Flaky is the command as it is shown, if it has failed on the code that it now passes.
	Flaky string
}

// Passed reports whether it exited with 0, and ran a test if it asks for some by name.
func (c *Command) Passed() bool { return c.Exit.OK() && !c.Report().SelectsNone }

// Report returns the results of its tests, as far as their runners told them.
func (c *Command) Report() testresult.Report {
	if c.Exit.Tests == nil {
		return testresult.Report{}
	}
	return *c.Exit.Tests
}

// Failure returns the command's failure as the work's.
func (c *Command) Failure() *outcome.Failure {
	return &outcome.Failure{Reason: c.Reason, Output: c.Output, Transcript: c.Transcript, Command: c.Text, IsExcerpt: true, Tests: c.failingTests()}
}

// failingTests names them, and then gives the messages of the first few.
func (c *Command) failingTests() string {
	const mostNames, mostMessages, longestMessage = 10, 3, 500
	var names, messages []string
	add := func(label, name, output string) {
		if names = append(names, label+name); output != "" && len(messages) < mostMessages {
			messages = append(messages, name+":\n"+prompt.Excerpt(output, longestMessage))
		}
	}
	for _, unloaded := range c.Report().Unloaded {
		add("FAILED to load ", unloaded.Name, unloaded.Output)
	}
	for _, test := range c.Report().Tests {
		if test.Outcome.IsFailure() {
			add("FAILED ", test.Name, test.Output)
		}
	}
	if rest := len(names) - mostNames; rest > 0 {
		names = append(names[:mostNames], fmt.Sprintf("and %d more", rest))
	}
	return strings.Join(append(names, messages...), "\n")
}

// Fault is for a failure that turns out not to be the agent's.
func (c *Command) Fault() error {
	return fault.New(fault.Setup, c.Reason+", also without the agent's work", c.Hint()).With(c.Output)
}

// Hint is the fix for such a failure.
func (c *Command) Hint() string {
	if c.Exit.CannotRun() {
		return c.Exit.Hint(site.PathHint)
	}
	return c.Exit.Hint("mend the command under [verify] setup, or what it needs")
}

// IsSetup reports whether the command is one of the set-up's. It is false for nil.
func (c *Command) IsSetup() bool { return c != nil && c.Step == event.Setup }

// mayBeChance reports whether a failed check could pass if it ran again.
func (c *Command) mayBeChance() bool {
	return !c.IsSetup() && !c.Exit.OK() && !c.Exit.CannotRun() && c.Exit.Expired == 0 && len(c.Report().Unloaded) == 0
}

// isOfSetup reports whether a failure, if it were the tip's, would be a fault
// of the set-up. A task's or requirement's own check may name a script that is
// yet to be written. One of the project's checks that the sandbox hinders makes a red tip, which a task may be there to mend.
func (c *Command) isOfSetup(settings config.Config) bool {
	if c == nil {
		return false
	}
	isOwn := !slices.Contains(settings.Verify.Commands, c.Text)
	isToBeWritten := isOwn && len(shell.Scripts(c.Text)) > 0
	return c.IsSetup() || c.Exit.CannotRun() && !isToBeWritten || isOwn && c.Exit.IsPathDenied
}
