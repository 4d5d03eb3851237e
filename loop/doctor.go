package loop

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"kelix/internal/testresult"
	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/project"
	"kelix/loop/site"
)

// TriedChecks is what came of running the checks on the tip.
type TriedChecks struct {
	Detail string
	// Runners and Tests are the test runners that started, and how many tests were named. Only proof asks for them.
	Runners []string
	Tests   int
}

// TryChecks is TryChecksAndRunners with only the words.
func TryChecks(ctx context.Context, p *project.Project, v *project.View, launcher string) (string, error) {
	tried, err := TryChecksAndRunners(ctx, p, v, launcher, func(event.Event) {})
	return tried.Detail, err
}

// TryChecksAndRunners runs the checks on the tip, and says what came of that. It also looks
// for the agents' programs, if a launcher says where.
func TryChecksAndRunners(ctx context.Context, p *project.Project, v *project.View, launcher string, report func(event.Event)) (TriedChecks, error) {
	s, release, err := openSession(ctx, p, Options{Workers: 1}, report)
	if err != nil {
		return TriedChecks{}, err
	}
	defer release()
	if err := s.preflight().CheckScripts(v, v.Config.For(config.Executor)); err != nil {
		return TriedChecks{}, err
	}
	w := s.workers[0]
	var lookUps []string
	if launcher != "" {
		w.closeSite()
		w.launchers = []string{launcher}
		w.openSite()
		for _, program := range p.Agent.Describe(v.Config.For(config.Executor)).Programs {
			lookUps = append(lookUps, "command -v '"+strings.ReplaceAll(program, "'", `'\''`)+"'")
		}
		launcher += ": the agent is there, and these "
	}
	result, err := w.checker().OnTip(ctx, v, "doctor", lookUps...)
	if lost, ok := errors.AsType[*site.LostError](err); ok {
		err = fault.New(fault.Setup, lost.Cause, "try that launcher by hand").With(lost.Output)
	}
	if failed := result.Failed; failed != nil { // with the checkout's help, the cause may be plain
		err = cmp.Or(s.missing(w).Lack(v, failed), err)
	}
	if failed := result.Failed; failed != nil && err == nil {
		err = fault.New(fault.Setup, failed.Reason, failed.Exit.Hint("the checks run in a clean copy of "+p.Branch.Name+": commit a fix, or give that copy what it lacks with [verify] setup or [git] copy")).With(failed.Output)
	}
	var tests testresult.Report
	for _, ran := range result.Ran {
		tests.Add(ran.Report())
	}
	return TriedChecks{launcher + "pass on the tip: " + strings.Join(slices.Concat(v.Config.Verify.Setup, v.Config.Verify.Commands), "; "), tests.Runners, len(tests.Tests)}, err
}

// TryRemote says whether the remote answers and takes claims.
func TryRemote(p *project.Project) (string, error) {
	r, err := openRemote(p)
	if err != nil {
		return "", err
	}
	return r.Name + " answers, and takes claims", r.Try()
}
