package loop

import (
	"context"
	"errors"
	"strings"

	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/site"
)

// TrySandbox runs a probe in the checks' worktree, behind a launcher if one is given, and returns a line
// for each finding. A warning starts with site.ProbeWarning.
func TrySandbox(ctx context.Context, p *project.Project, v *project.View, launcher string) (findings []string, err error) {
	s, release, err := openSession(ctx, p, Options{Workers: 1}, func(e event.Event) {
		ofWorker, _ := e.(event.OfWorker)
		if notice, ok := ofWorker.Event.(event.Notice); ok {
			findings = append(findings, site.ProbeWarning+notice.Text)
		}
	})
	if err != nil {
		return nil, err
	}
	defer release()
	w := s.workers[0]
	if launcher != "" {
		w.closeSite()
		w.launchers = []string{launcher}
		w.openSite()
	}
	worktree := w.site.Worktree(checkWorktree)
	tree, err := w.repo.Tree(v.Tip)
	if err == nil {
		_, err = w.shell(w.site).Prepare(ctx, worktree, v.Config, "doctor", ledger.Changes{Base: v.Tip, Tree: tree}) // the trial of the checks reports a set-up that fails
	}
	var printed strings.Builder
	var exit site.Exit
	if err == nil {
		// With no sandbox, the command runs as it stands, and finds nothing.
		exit, err = w.site.Run(ctx, site.Command{Step: site.SandboxProbe, Args: []string{"/bin/sh", "-c", ":"}, Dir: worktree.Dir(), Output: &printed, Timeout: v.Config.Verify.Timeout})
	}
	if lost, ok := errors.AsType[*site.LostError](err); ok {
		return nil, fault.New(fault.Setup, lost.Cause, "try that launcher by hand").With(lost.Output)
	}
	if err == nil && !exit.OK() {
		return nil, fault.New(fault.Setup, "the probe in the sandbox "+exit.String(), "check the paths under [sandbox]").With(printed.String())
	}
	return append(strings.FieldsFunc(printed.String(), func(r rune) bool { return r == '\n' }), findings...), err
}
