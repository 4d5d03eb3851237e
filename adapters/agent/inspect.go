package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"kelix/loop/config"
	"kelix/loop/fault"
	"kelix/loop/site"
	"kelix/planning"
)

// Lint returns what is wrong with an agent's settings, if anything.
func (Agent) Lint(c config.Config, a config.Agent) *planning.Problem {
	_, err := commandOf(a)
	if err == nil && c.Sandbox.Mode == config.SandboxRequire && a.HasOwnSandbox() {
		err = &settingError{
			"wrap", `[sandbox] mode is "require", but the sandbox cannot confine an agent behind ` + a.Wrap[0],
			`remove wrap, or set [sandbox] mode = "auto" to let it take the sandbox's place for the agent`,
		}
	}
	if bad, ok := errors.AsType[*settingError](err); ok {
		if bad.field == "model" && a.ModelFrom != "" {
			bad.cause += fmt.Sprintf(", and %s names %q", a.ModelFrom, a.Model)
		}
		problem := c.Problem(a.Key(bad.field), bad.cause, bad.hint)
		return &problem
	}
	return nil
}

// Describe says what is known of an agent without running it.
func (Agent) Describe(a config.Agent) site.Description {
	p, _ := presetOf(a.Adapter) // Lint names an unknown one
	description := site.Description{Prices: (p.reportsCost || p.stdout != nil && a.Price != nil) && p.streams(a), Keys: p.keys}
	if command, err := commandOf(a); err == nil {
		for _, program := range command.programs() {
			if !strings.Contains(program, "/") {
				description.Programs = append(description.Programs, program)
			}
		}
	}
	return description
}

// Find returns a fault if the agent's program is not installed.
func (Agent) Find(a config.Agent) error {
	command, err := commandOf(a)
	if err != nil {
		return err
	}
	// Behind a wrap, the agent may be in a container.
	program := command.programs()[0]
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		return nil // it is looked for in the worktree
	}
	if _, err := exec.LookPath(program); err != nil {
		return notFound(program)
	}
	return nil
}

func notFound(program string) error {
	return fault.New(fault.Setup, fmt.Sprintf("the agent %s is not on PATH, or cannot be run", program),
		fmt.Sprintf("install it, or add its folder to the PATH that kelix runs with (now %s)", os.Getenv("PATH")))
}

// Version asks a preset's program for its version, behind its wrap. It is ""
// for the owner's own command, which might take any argument for work.
func (a Agent) Version(ctx context.Context, c config.Agent, objects string) (string, error) {
	command, err := commandOf(c)
	if err != nil || c.Command != "" {
		return "", err
	}
	dir, err := os.MkdirTemp("", "kelix-doctor-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	command.args = []string{command.args[0], "--version"}
	var output lastLines
	exit, err := a.Shell.Run(ctx, site.Command{
		Args: command.expand(placeholders{worktree: dir, objects: objects}), Dir: dir, Output: &output, Timeout: time.Minute,
	})
	if err == nil && !exit.OK() {
		err = fault.New(fault.Setup, fmt.Sprintf("%s --version %s", command.args[0], exit), "reinstall it, or put what it needs, such as node, on PATH").With(string(output.tail))
	}
	return output.last(), err
}
