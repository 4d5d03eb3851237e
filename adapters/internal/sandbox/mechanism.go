package sandbox

import (
	"context"
	"strings"
	"sync"
	"time"

	"kelix/adapters/proc"
	"kelix/loop/config"
	"kelix/loop/fault"
	"kelix/loop/site"
)

// mechanism is a way to enforce a policy.
type mechanism struct {
	name string
	// command returns the command line that runs another, in a folder, under a policy.
	command func(p policy, dir string, args []string) []string
	// quickly returns a way to do the same in less time, if it is set and has one for that policy.
	quickly func(supervisor *proc.Supervisor, p policy) runner
	// absent says why it cannot be used here, if that is known without a trial.
	absent string
	// gaps are what it lets a process do in spite of the policy.
	gaps []string
	// sharesLoopback is set if a check with no network can still reach the owner's servers on loopback.
	sharesLoopback bool
	ownTemp        string // the temporary folder that it makes for each command, unless the policy shows the machine's
}

type runner func(ctx context.Context, command site.Command) (site.Exit, error)

func (m mechanism) run(ctx context.Context, shell site.Shell, p policy, command site.Command) (site.Exit, error) {
	if supervisor, isSupervisor := shell.(*proc.Supervisor); isSupervisor && m.quickly != nil {
		if run := m.quickly(supervisor, p); run != nil {
			return run(ctx, command)
		}
	}
	// The mechanism's program starts elsewhere, since the loader may take libraries from the current folder.
	command.Args, command.Dir = m.command(p, command.Dir, command.Args), "/"
	return shell.Run(ctx, command)
}

// choice is the best that this machine has.
type choice struct {
	mechanism
	cutsNetwork bool
	lack        string // completes "this machine ...", if it cannot do all that was asked
}

var (
	chooseOnline  = sync.OnceValue(func() choice { return firstWorking(false) })
	chooseOffline = sync.OnceValue(func() choice {
		c := firstWorking(true)
		if c.name == "" && chooseOnline().name != "" {
			c.mechanism, c.lack = chooseOnline().mechanism, strings.Replace(c.lack, lacksSandbox, "cannot cut checks off from the network", 1)
		}
		return c
	})
)

const lacksSandbox = "has no sandbox"

func choose(isOffline bool) choice {
	if isOffline {
		return chooseOffline()
	}
	return chooseOnline()
}

// firstWorking tries each mechanism, since one that is installed may be forbidden, as in a container.
func firstWorking(isOffline bool) choice {
	var reasons []string
	for _, m := range mechanisms() {
		reason := m.absent
		if reason == "" {
			trial := policy{rules: map[string]access{"/": readable}, isOffline: isOffline}
			out, err := proc.Capture(proc.Tool{Args: m.command(trial, "/", []string{"/bin/sh", "-c", ":"}), Dir: "/", Timeout: time.Minute})
			if err == nil && out.Code == 0 {
				return choice{mechanism: m, cutsNetwork: isOffline}
			} else if err != nil {
				out.Stderr = err.Error()
			}
			reason, _, _ = strings.Cut("does not work: "+strings.TrimSpace(out.Stderr), "\n")
		}
		reasons = append(reasons, m.name+" "+reason)
	}
	return choice{lack: lacksSandbox + " (" + strings.Join(reasons, "; ") + ")"}
}

// Find reports whether commands are to run in a sandbox on this machine. What it cannot enforce
// is a fault if the settings require it, and otherwise a warning.
func Find(settings config.Sandbox) (found bool, warning string, err error) {
	if !settings.IsOn() {
		return false, "", nil
	}
	return choose(settings.IsOffline()).judge(settings.Mode)
}

func (c choice) judge(mode config.SandboxMode) (found bool, warning string, err error) {
	if c.cutsNetwork && c.sharesLoopback && mode == config.SandboxRequire {
		return false, "", fault.New(fault.Setup, `[sandbox] mode is "require", but `+c.name+" cannot keep checks from your own servers on loopback",
			`set [sandbox] mode = "auto", which cuts them off from the rest of the network, or network = "open"`)
	}
	if c.lack == "" {
		return true, "", nil
	}
	result, setting := "agents and checks run with all your rights", `mode = "auto"`
	if c.name != "" {
		result, setting = "they keep it", `network = "open"`
	}
	if mode == config.SandboxRequire {
		return false, "", fault.New(fault.Setup, `[sandbox] mode is "require", but this machine `+c.lack, installHint+", or set [sandbox] "+setting)
	}
	return c.name != "", "this machine " + c.lack + ", so " + result + "; " + installHint, nil
}
