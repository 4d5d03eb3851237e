package loop

import (
	"context"
	"errors"
	"slices"
	"strings"

	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/project"
	"kelix/loop/site"
)

// TryChecks runs the checks on the tip, and says what came of that. It also looks
// for the agents' programs, if a launcher says where.
func TryChecks(ctx context.Context, p *project.Project, v *project.View, launcher string) (string, error) {
	s, release, err := openSession(ctx, p, Options{Workers: 1}, func(event.Event) {})
	if err != nil {
		return "", err
	}
	defer release()
	if err := s.preflight().CheckScripts(v, v.Config.For(config.Executor)); err != nil {
		return "", err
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
	if failed := result.Failed; failed != nil && err == nil {
		err = fault.New(fault.Setup, failed.Reason, "the checks run in a clean copy of "+p.Branch.Name+": commit a fix, or give that copy what it lacks with [verify] setup or [git] copy").With(failed.Output)
	}
	return launcher + "pass on the tip: " + strings.Join(slices.Concat(v.Config.Verify.Setup, v.Config.Verify.Commands), "; "), err
}

// TryRemote says whether the remote answers and takes claims.
func TryRemote(p *project.Project) (string, error) {
	r, err := openRemote(p)
	if err != nil {
		return "", err
	}
	return r.Name + " answers, and takes claims", r.Try()
}
