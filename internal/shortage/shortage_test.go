package shortage

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"
	"testing"

	"kelix/loop/fault"
)

// requireFix wants no fault for an empty flag.
func requireFix(t *testing.T, input string, got *fault.Error, flag string) {
	t.Helper()
	if (got == nil) != (flag == "") || got != nil && !strings.Contains(got.Hint, "ulimit "+flag) {
		t.Errorf("%q gives %+v, want the flag %q", input, got, flag)
	}
}

func TestOf(t *testing.T) {
	for err, flag := range map[error]string{
		fmt.Errorf("%w, sadly", syscall.EMFILE):                          "-n",
		errors.New("cannot read it: too many open files in system"):      "-n",
		&fs.PathError{Op: "fork/exec", Path: "git", Err: syscall.EAGAIN}: "-u",
		&fs.PathError{Op: "fork/exec", Path: "git", Err: syscall.ENOMEM}: "-v",
		&fs.PathError{Op: "fork/exec", Path: "git", Err: syscall.EBADF}:  "-n",
		&fs.PathError{Op: "write", Path: "index", Err: syscall.EFBIG}:    "-f",
		&fs.PathError{Op: "read", Path: "pipe", Err: syscall.EAGAIN}:     "",
		errors.New("T1: too many open files is blocked"):                 "",
	} {
		requireFix(t, err.Error(), Of(err), flag)
	}
}

func TestOfGit(t *testing.T) {
	for stderr, flag := range map[string]string{
		"error: open(\"a\"): Too many open files\nfatal: adding files failed":                       "-n",
		"git: error while loading shared libraries: libz: cannot open shared object file: Error 24": "-n",
		"fatal: unable to create threaded lstat: Resource temporarily unavailable":                  "-u",
		"error: cannot fork() for gpg: Resource temporarily unavailable":                            "-u",
		"fatal: Out of memory, malloc failed":                                                       "-v",
		"fatal: unable to write loose object file: File too large":                                  "-f",
		"remote: fatal: Out of memory, malloc failed":                                               "",
		"error: these would be overwritten:\n\tnotes: out of memory":                                "",
		"ssh: Could not resolve hostname a: Resource temporarily unavailable":                       "",
	} {
		requireFix(t, stderr, OfGit(stderr), flag)
	}
}

func TestOfShell(t *testing.T) {
	for output, flag := range map[string]string{
		"ok\n/bin/sh: 1: Cannot fork\n":                "-u",
		"./agent: 1: Cannot fork\n":                    "-u",
		"bash: fork: Resource temporarily unavailable": "-u",
		"sh: 1: Cannot fork\nFAIL: TestSum\n":          "",
	} {
		requireFix(t, output, OfShell(output), flag)
	}
}

func FuzzOutput(f *testing.F) {
	f.Add("fatal: Out of memory\n\nsh: 1: Cannot fork")
	f.Fuzz(func(t *testing.T, text string) {
		for _, got := range []*fault.Error{OfGit(text), OfShell(text)} {
			if got != nil && got.Kind != fault.Setup {
				t.Errorf("%+v is not the machine's", got)
			}
		}
	})
}
