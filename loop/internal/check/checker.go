package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"kelix/internal/testresult"
	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/loop/site"
)

// Checker runs checks on commits.
type Checker struct {
	Shell Shell
	// Worktree is one that no agent works in: a file that git ignores would
	// otherwise let a candidate pass here and fail in every clone.
	Worktree site.Worktree
	Repo     interface {
		Tree(commit string) (string, error)
		Code(treeish string) (string, error)
		File(treeish, path string) (text string, found bool, err error)
	}
	Ledger Ledger
	Jobs   *Jobs
}

// Run runs the set-up, if it is due, and then the commands. With proof on, it learns and remembers each test's result.
func (c Checker) Run(ctx context.Context, settings config.Config, subject, commit string, commands []string) (Result, error) {
	return c.run(ctx, settings, subject, commit, commands, false)
}

func (c Checker) run(ctx context.Context, settings config.Config, subject, commit string, commands []string, isAlone bool) (result Result, err error) {
	const longestOutput = 2000
	release, err := c.Jobs.take(ctx, isAlone)
	if err != nil {
		return result, err
	}
	defer release()
	var tree string
	tree, result.Failed, err = c.prepare(ctx, settings, subject, commit)
	request := &testresult.Request{SelectionOnly: !settings.Proof.IsOn(), JUnit: settings.Proof.Results}
	for i := 0; i < len(commands) && err == nil && result.Failed == nil; i++ {
		if i > 0 { // an earlier check may have formatted or generated tracked files
			if err := c.Worktree.Restore(); err != nil {
				return result, err
			}
		}
		ran, err := c.Shell.run(ctx, c.Worktree.Dir(), settings, subject, event.Check, commands[i], request)
		if err != nil {
			return result, err
		}
		result.Ran = append(result.Ran, ran)
		result.Printed += c.Shell.Log.Secrets.Scrub(fmt.Sprintf("$ %s\n%s\n", ran.Text, prompt.Excerpt(ran.Output, longestOutput)))
		if !ran.Passed() {
			result.Failed = ran // a check may stop at its first failure, so the results are not whole
		} else if settings.Proof.IsOn() {
			err = c.Remember(settings, tree, ran)
		}
		if err := cmp.Or(err, c.watchFlaky(settings, tree, ran)); err != nil {
			return result, err
		}
	}
	return result, err
}

// RunTwice is Run, with a second chance for a check that fails, during which no other check runs. The result has all the runs.
func (c Checker) RunTwice(ctx context.Context, settings config.Config, subject, commit string, commands []string) (Result, error) {
	result, err := c.Run(ctx, settings, subject, commit, commands)
	tried := map[string]bool{}
	for tries := 1; err == nil && result.Failed != nil && !result.Failed.IsSetup(); tries++ {
		failed := result.Failed
		if isInUse := c.Jobs.waitIfInUse(ctx, failed, tries); !isInUse && (tried[failed.Text] || !failed.mayBeChance()) {
			break
		}
		var again Result
		again, err = c.run(ctx, settings, subject, commit, commands[slices.Index(commands, failed.Text):], true)
		result, tried[failed.Text] = Result{append(result.Ran, again.Ran...), result.Printed + again.Printed, again.Failed}, true
	}
	return result, err
}

func (c Checker) prepare(ctx context.Context, settings config.Config, subject, commit string) (tree string, failed *Command, err error) {
	if tree, err = c.Repo.Tree(commit); err == nil {
		failed, err = c.Shell.Prepare(ctx, c.Worktree, settings, subject, ledger.Changes{Base: commit, Tree: tree})
	}
	return tree, failed, err
}

// Key identifies all that a result depends on: the code, the commands, and how the worktree is prepared.
func (c Checker) Key(settings config.Config, tree string, commands []string) (string, error) {
	code, err := c.Repo.Code(tree)
	return project.KeyOfChecks(settings, code, project.Digest(commands...)), err
}

// OnTip runs the project's checks, and further ones, on the branch as it stands.
// There, a set-up that fails or a check that cannot start is a fault.
func (c Checker) OnTip(ctx context.Context, v *project.View, subject string, further ...string) (Result, error) {
	var commands []string
	for _, command := range slices.Concat(v.Config.Verify.Commands, further) {
		if !slices.Contains(commands, command) {
			commands = append(commands, command)
		}
	}
	result, err := c.RunTwice(ctx, v.Config, subject, v.Tip, commands)
	if err == nil && result.Failed.isOfSetup(v.Config) {
		err = result.Failed.Fault()
	}
	return result, err
}

// Blame returns a candidate's failure, or a fault if that is not its doing.
func (c Checker) Blame(ctx context.Context, settings config.Config, failed *Command, base string) error {
	return cmp.Or[error](c.Fault(ctx, settings, failed, base), failed.Failure())
}

// Fault returns one if the set-up fails, or the check cannot start or reach a path, on a change's base as well.
func (c Checker) Fault(ctx context.Context, settings config.Config, failed *Command, base string) error {
	if !failed.isOfSetup(settings) {
		return nil
	}
	c.Shell.Scope = Scope{}
	var again []string
	if !failed.IsSetup() {
		again = []string{failed.Text}
	}
	onBase, err := c.Run(ctx, settings, "tip", base, again)
	if err == nil && onBase.Failed.isOfSetup(settings) {
		return onBase.Failed.Fault()
	}
	return err
}
