package testrunner

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"kelix/internal/testresult"
)

// wrapperFolder is in the support folder. It has a link to kelix under the name of each wrapped program.
const wrapperFolder = "kelix-wrappers"

// wrappers gives, for a program's name, what kelix does when it is started under that
// name. A wrapper returns the exit status, unless it ends in call.passOn.
var wrappers = map[string]func(call) int{}

// call is one start of a wrapped program.
type call struct {
	*session
	program string // the real one's path
	args    []string
}

// RunWrapper does not return if this process was started as a wrapper. A package
// that runs checks calls it as it starts, so that any program built on one can stand in.
func RunWrapper() {
	name := filepath.Base(os.Args[0])
	wrapper := wrappers[name]
	if wrapper == nil {
		return
	}
	folders := filepath.SplitList(os.Getenv("PATH"))
	isOurs := func(dir string) bool { return filepath.Base(dir) == wrapperFolder }
	c := call{session: &session{Root: os.Getenv(rootVariable), Results: os.Getenv(resultsVariable)}, args: os.Args[1:]}
	for _, dir := range folders {
		if isOurs(dir) {
			c.Support = cmp.Or(c.Support, filepath.Dir(dir))
		} else if path, err := exec.LookPath(filepath.Join(cmp.Or(dir, "."), name)); err == nil && c.program == "" {
			c.program = path
		}
	}
	switch {
	case c.program == "":
		fmt.Fprintln(os.Stderr, name+": not found")
		os.Exit(127)
	case c.Results == "" || c.Support == "":
		os.Exit(c.passOn())
	}
	c.Request = testresult.Request{SelectionOnly: os.Getenv(selectionOnlyVariable) == "true"}
	if data, err := os.ReadFile(filepath.Join(c.Results, requestFile)); err == nil {
		_ = json.Unmarshal(data, &c.Request) // without it more tests run, which does no harm
	}
	os.Exit(wrapper(c))
}

// passOn becomes the real program, which may itself start a runner. It returns only if that fails.
func (c call) passOn() int {
	return cannotRun(syscall.Exec(c.program, append([]string{c.program}, c.args...), os.Environ()))
}

// command returns the real program as a child, with kelix's own streams, and with
// nothing in its environment that would have its tests' children report as well.
func (c call) command(args ...string) *exec.Cmd {
	cmd := exec.Command(c.program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "KELIX_TEST_") })
	return cmd
}

// createResult makes a new file in the folder of results. The pattern's * stands for what makes its name unique.
func (c call) createResult(pattern string) (*os.File, error) {
	if err := os.MkdirAll(c.Results, 0o700); err != nil {
		return nil, err
	}
	return os.CreateTemp(c.Results, pattern)
}

// statusOf returns the exit status that a shell would give for a child's end.
func statusOf(err error) int {
	const signalBase = 128
	exit, hasExited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return 0
	case !hasExited:
		return cannotRun(err)
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return signalBase + int(status.Signal())
	}
	return exit.ExitCode()
}

func cannotRun(err error) int {
	fmt.Fprintln(os.Stderr, filepath.Base(os.Args[0])+":", err)
	return 126
}
