package testrunner

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"kelix/internal/testresult"
)

// These folders are in the support folder. Each has a file under the name of each wrapped program.
const (
	wrapperFolder = "kelix-wrappers" // a script that starts kelix
	programFolder = "programs"       // the real one's path
)

// wrapperArgument is kelix's first argument when it is a wrapper. The script's path follows.
const wrapperArgument = "--as-test-wrapper"

// lastCallVariable tells which program a wrapper started, and for which call. A version manager's
// shim may hand that call to the first other program on PATH, which is the wrapper again.
const lastCallVariable = "KELIX_WRAPPED_CALL"

// wrappers gives, for a program's name, what kelix does when it stands before that
// program. A wrapper returns the exit status, unless it ends in call.passOn.
var wrappers = map[string]func(call) int{}

// call is one start of a wrapped program.
type call struct {
	*session
	program string // the real one's path
	args    []string
}

// writeWrapper makes a script, since a link would lose its name when a command resolves it.
// Kelix is its interpreter where the system allows that, because a shell changes the environment.
func writeWrapper(self, file string) error {
	const longestFirstLine = 127
	script := "#!" + self + " " + wrapperArgument + "\n"
	if len(script) > longestFirstLine || strings.ContainsAny(self, " \t\n") {
		script = "#!/bin/sh\nexec " + quoteWords([]string{self, wrapperArgument}) + ` "$0" "$@"` + "\n"
	}
	// A child that inherits the open file would keep it from being run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(file, []byte(script), 0o700)
}

// RunWrapper does not return if this process was started as a wrapper. A package
// that runs checks calls it as it starts, so that any program built on one can stand in.
func RunWrapper() {
	if len(os.Args) < 3 || os.Args[1] != wrapperArgument {
		return
	}
	os.Args = os.Args[2:]
	script, _ := filepath.EvalSymlinks(os.Args[0]) // it has just been started
	name := filepath.Base(script)
	wrapper := wrappers[name]
	if wrapper == nil {
		os.Exit(cannotRun(errors.New("this is a copy of kelix's wrapper, which works only in its own folder")))
	}
	c := call{session: &session{Root: os.Getenv(rootVariable), Results: os.Getenv(resultsVariable)}, args: os.Args[1:]}
	var programs []string
	c.Support, programs = programsBehind(script)
	lastProgram, isHandedBack := strings.CutPrefix(os.Getenv(lastCallVariable), callID(name, c.args))
	if isHandedBack = isHandedBack && isShim(lastProgram); isHandedBack {
		programs = programs[slices.Index(programs, lastProgram)+1:]
	}
	if len(programs) == 0 {
		fmt.Fprintln(os.Stderr, name+": not found")
		os.Exit(127)
	}
	if c.program = programs[0]; c.Results == "" || c.Support == "" || isHandedBack {
		os.Exit(c.passOn())
	}
	c.Request = testresult.Request{SelectionOnly: os.Getenv(selectionOnlyVariable) == "true"}
	if data, err := os.ReadFile(filepath.Join(c.Results, requestFile)); err == nil {
		_ = json.Unmarshal(data, &c.Request) // without it more tests run, which does no harm
	}
	os.Exit(wrapper(c))
}

// programsBehind returns the programs that a wrapper may stand for, best first, and the support folder if PATH has it.
func programsBehind(script string) (support string, programs []string) {
	name := filepath.Base(script)
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		file, _ := filepath.Abs(filepath.Join(dir, name)) // without a current folder it is not found
		if filepath.Base(dir) == wrapperFolder {
			support = cmp.Or(support, filepath.Dir(dir))
		} else if _, err := exec.LookPath(file); err == nil && !slices.Contains(programs, file) {
			programs = append(programs, file)
		}
	}
	// Whoever starts a wrapper that is not on PATH has looked it up earlier, and means what was there then.
	recorded, err := os.ReadFile(filepath.Join(script, "..", "..", programFolder, name))
	if err == nil && (support == "" || len(programs) == 0) {
		programs = slices.Insert(slices.DeleteFunc(programs, func(file string) bool { return file == string(recorded) }), 0, string(recorded))
	}
	return support, programs
}

// isShim tells a version manager's stand-in from a real program, which may well start itself again.
func isShim(program string) bool {
	start := make([]byte, len("#!"))
	if file, err := os.Open(program); err == nil {
		defer file.Close()
		_, _ = file.Read(start) // what cannot be read is no script
	}
	return string(start) == "#!" || filepath.Base(filepath.Dir(program)) == "shims"
}

func callID(name string, args []string) string {
	dir, _ := syscall.Getwd() // the rest tells calls apart well enough
	return fmt.Sprintf("%.8x ", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", dir, name, args)))
}

// environmentFor returns the environment for a call of the real program.
func (c call) environmentFor(args []string) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, lastCallVariable+"=") })
	return append(env, lastCallVariable+"="+callID(filepath.Base(c.program), args)+c.program)
}

func withoutSession(env []string) []string {
	return slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, "KELIX_TEST_") })
}

// passOn becomes the real program, which may itself start a runner. It returns only if that fails.
func (c call) passOn() int { return c.become(c.environmentFor(c.args)) }

// stepAside is passOn for a call that runs tests, whose own runners must not report.
func (c call) stepAside() int { return c.become(withoutSession(c.environmentFor(c.args))) }

// runUnobserved is stepAside that notes whether the call runs all its tests.
func (c call) runUnobserved(runsAll bool) int {
	if runsAll && os.MkdirAll(c.Results, 0o700) == nil {
		_ = os.WriteFile(filepath.Join(c.Results, unobservedFile), nil, 0o600) // a full disk must not stop the call
	}
	return c.stepAside()
}

func (c call) become(env []string) int {
	err := syscall.Exec(c.program, append([]string{c.program}, c.args...), env)
	if errors.Is(err, syscall.ENOEXEC) { // a shell runs a script that has no #! line
		err = syscall.Exec("/bin/sh", append([]string{"sh", c.program}, c.args...), env)
	}
	return cannotRun(err)
}

// command returns the real program as a child, with kelix's own streams, and with
// nothing in its environment that would have its tests' children report as well.
func (c call) command(args ...string) *exec.Cmd {
	cmd := exec.Command(c.program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = withoutSession(c.environmentFor(args))
	return cmd
}

// query returns what the real program prints for a question of kelix's own.
func (c call) query(args ...string) ([]byte, error) {
	cmd := c.command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = nil, nil, nil
	return cmd.Output()
}

// runChild returns the child's exit status. The child gets the signals that were meant for it.
func (c call) runChild(cmd *exec.Cmd) int {
	signals := make(chan os.Signal, 1)
	defer close(signals)
	defer signal.Stop(signals)
	for _, s := range []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	cmd.WaitDelay = time.Second // a process that a test left behind may keep the output open
	if err := cmd.Start(); err != nil {
		return c.stepAside()
	}
	go func() {
		for s := range signals {
			_ = cmd.Process.Signal(s) // it may have ended
		}
	}()
	if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		return statusOf(err)
	}
	return 0
}

// lineWriter hands each line that is written to it, with its line break, to a function.
type lineWriter struct {
	take func(line string)
	rest []byte
}

func (w *lineWriter) Write(data []byte) (int, error) {
	for line := range bytes.Lines(data) {
		if w.rest = append(w.rest, line...); bytes.HasSuffix(line, []byte("\n")) {
			w.flush()
		}
	}
	return len(data), nil
}

// flush hands over a last line that has no line break.
func (w *lineWriter) flush() {
	if len(w.rest) > 0 {
		w.take(string(w.rest))
		w.rest = w.rest[:0]
	}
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
