package config

import (
	"path"
	"slices"
	"strings"
)

// Sandbox is the [sandbox] table.
type Sandbox struct {
	Mode        SandboxMode
	Read, Write []string // absolute, or from a leading ~
	Env         []string
	Network     string
	// IsForGuest is set for code from outside the plan, such as a pull request's, which must share no cache with the agents.
	IsForGuest bool
}

// SandboxMode says whether project code runs in a sandbox.
type SandboxMode string

// The modes of the sandbox.
const (
	SandboxOff     SandboxMode = "off"
	SandboxAuto    SandboxMode = "auto"
	SandboxRequire SandboxMode = "require"
)

// The values of [sandbox] network.
const (
	networkOpen = "open"
	networkNone = "none"
)

// IsOn reports whether a sandbox is used where there is one.
func (s Sandbox) IsOn() bool { return s.Mode == SandboxAuto || s.Mode == SandboxRequire }

// IsOffline reports whether checks are cut off from the network.
func (s Sandbox) IsOffline() bool { return s.Network == networkNone }

// HasOwnSandbox reports whether the agent's wrap is a sandbox or a container that can neither start inside kelix's nor hold it.
func (a Agent) HasOwnSandbox() bool {
	return a.wrapIsOneOf("firejail", "nsjail", "sandbox-exec", "systemd-run", "docker", "podman", "nerdctl", "apptainer", "singularity")
}

// HasBubblewrap reports whether the agent's wrap is a bubblewrap line, inside which kelix's sandbox starts.
func (a Agent) HasBubblewrap() bool { return a.wrapIsOneOf("bwrap") }

// wrapIsOneOf is false for a program in the worktree, which an agent may have written.
func (a Agent) wrapIsOneOf(programs ...string) bool {
	return len(a.Wrap) > 0 && slices.Contains(programs, path.Base(a.Wrap[0])) &&
		(!strings.Contains(a.Wrap[0], "/") || path.IsAbs(a.Wrap[0]) || strings.HasPrefix(a.Wrap[0], "${HOME}/"))
}

func (s *Sandbox) settings() []setting {
	const paths = `a list of paths that start with / or ~/ and have no wildcard, as in ["~/datasets"]`
	return []setting{
		choice("mode", (*string)(&s.Mode), string(SandboxOff), string(SandboxAuto), string(SandboxRequire)).
			withDoc("run agents, set-up, checks and hooks in a [sandbox](sandbox.md); where there is none, `\"auto\"` warns and `\"require\"` exits 2"),
		value("read", &s.Read, paths, areWholePaths).withDoc("further paths that may be read; a leading `~` is the home folder"),
		value("write", &s.Write, paths, areWholePaths).withDoc("further paths that may be written"),
		value("env", &s.Env, `a list of variables' names, as in ["DB_PASSWORD"]`, areVariableNames).withDoc("variables that checks and hooks get although they look like secrets"),
		choice("network", &s.Network, networkOpen, networkNone).withDoc("`\"none\"` cuts checks off from all but their own loopback"),
	}
}

func areWholePaths(list []string) bool {
	return !slices.ContainsFunc(list, func(name string) bool {
		return !path.IsAbs(name) && !strings.HasPrefix(name+"/", "~/") || strings.ContainsAny(name, "*\x00\n")
	})
}

func areVariableNames(list []string) bool {
	return !slices.ContainsFunc(list, func(name string) bool { return name == "" || strings.ContainsAny(name, "=$* \t\n") })
}
