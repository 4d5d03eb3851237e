package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"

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
	}
	Ledger Ledger
	// Jobs has a place for each run of the checks that [verify] jobs allows at once.
	Jobs chan struct{}
}

// Run runs the set-up, if it is due, and then the commands.
func (c Checker) Run(ctx context.Context, settings config.Config, subject, commit string, commands []string) (result Result, err error) {
	const longestOutput = 2000
	tree, err := c.Repo.Tree(commit)
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return result, err
	}
	select {
	case c.Jobs <- struct{}{}:
		defer func() { <-c.Jobs }()
	case <-ctx.Done():
		return result, context.Cause(ctx)
	}
	result.Failed, err = c.Shell.Prepare(ctx, c.Worktree, settings, subject, ledger.Changes{Base: commit, Tree: tree})
	for i := 0; i < len(commands) && err == nil && result.Failed == nil; i++ {
		if i > 0 { // an earlier check may have formatted or generated tracked files
			if err := c.Worktree.Restore(); err != nil {
				return result, err
			}
		}
		ran, err := c.Shell.run(ctx, c.Worktree.Dir(), settings, subject, event.Check, commands[i])
		if err != nil {
			return result, err
		}
		result.Tests = append(result.Tests, Test{Name: ran.Text, Passed: ran.Exit.OK(), Output: ran.Output})
		result.Printed += c.Shell.Log.Secrets.Scrub(fmt.Sprintf("$ %s\n%s\n", ran.Text, prompt.Excerpt(ran.Output, longestOutput)))
		if !ran.Exit.OK() {
			result.Failed = ran
		}
		if err := c.watchFlaky(settings, tree, ran); err != nil {
			return result, err
		}
	}
	return result, err
}

// Key identifies all that a result depends on: the code, the commands, and how the worktree is prepared.
func (c Checker) Key(settings config.Config, tree string, commands []string) (string, error) {
	code, err := c.Repo.Code(tree)
	return project.Digest(code, project.Digest(commands...), project.Digest(settings.Verify.Setup...), project.Digest(settings.Git.Copy...)), err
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
	result, err := c.Run(ctx, v.Config, subject, v.Tip, commands)
	if err == nil && result.Failed.isOfSetup(v.Config) {
		err = result.Failed.Fault()
	}
	return result, err
}

// Blame returns a candidate's failure, or a fault if that is not its doing: the
// set-up fails, or the check cannot start, on its base as well.
func (c Checker) Blame(ctx context.Context, settings config.Config, failed *Command, base string) error {
	if !failed.isOfSetup(settings) {
		return failed.Failure()
	}
	var again []string
	if !failed.IsSetup() {
		again = []string{failed.Text}
	}
	switch onBase, err := c.Run(ctx, settings, "tip", base, again); {
	case err != nil:
		return err
	case onBase.Failed.isOfSetup(settings):
		return onBase.Failed.Fault()
	}
	return failed.Failure()
}
