// Package shortage recognises the errors of a machine that has run out of open
// files, processes or memory, or that limits the size of files. None of them
// says anything about an agent's work.
package shortage

import (
	"errors"
	"strings"
	"syscall"

	"kelix/loop/fault"
	"kelix/markdown/lazy"
)

// kind is one thing that can run out. Its cause has no path and no figure, so
// that cron mails it once.
type kind struct {
	cause, fix string
	errnos     []syscall.Errno
	phrases    []string // further ways in which git, or the loader that starts it, says so
}

var (
	files = kind{
		"ran out of open files", "raise the limit (ulimit -n), or use fewer workers",
		[]syscall.Errno{syscall.EMFILE, syscall.ENFILE}, []string{"shared object file: error 24", "shared object file: error 23"},
	}
	processes = kind{
		"could not start another process", "raise the limit (ulimit -u), or use fewer workers",
		[]syscall.Errno{syscall.EAGAIN}, []string{"cannot fork()"}, // without the brackets, git says it of a missing program too
	}
	memory = kind{
		"ran out of memory", "free some memory, raise the limit (ulimit -v), or use fewer workers",
		[]syscall.Errno{syscall.ENOMEM}, []string{": out of memory", "failed to map segment"},
	}
	fileSize = kind{
		"reached the limit on a file's size", "raise the limit (ulimit -f)",
		[]syscall.Errno{syscall.EFBIG}, []string{"file size limit exceeded", "died of signal 25"},
	}
	kinds = []kind{files, memory, processes, fileSize}
)

func (k kind) fault(who string) *fault.Error {
	return fault.New(fault.Setup, who+" "+k.cause, k.fix+"; the next run goes on, and no attempt was charged")
}

// Of returns the fault for an error of kelix's own that a shortage explains, or
// nil. It also goes by the text, which is all that some errors keep of their cause.
func Of(err error) *fault.Error {
	if err == nil {
		return nil
	}
	// A child that cannot move a descriptor past the last one allowed says this.
	if strings.Contains(err.Error(), "fork/exec") && strings.HasSuffix(err.Error(), ": "+syscall.EBADF.Error()) {
		return files.fault("kelix").With(err.Error())
	}
	for _, k := range kinds {
		for _, errno := range k.errnos {
			// Only from a fork does EAGAIN mean that anything has run out.
			mayBe := errno != syscall.EAGAIN || strings.Contains(err.Error(), "fork/exec")
			if mayBe && (errors.Is(err, errno) || strings.HasSuffix(err.Error(), ": "+errno.Error())) {
				return k.fault("kelix").With(err.Error())
			}
		}
	}
	return nil
}

// OfGit returns the fault for a git that failed with this on stderr, or nil.
func OfGit(stderr string) *fault.Error {
	for line := range strings.Lines(strings.ToLower(stderr)) {
		// Git indents the names of files, and a remote's shortage is not this machine's.
		if line[0] == '\t' || strings.HasPrefix(line, "remote:") {
			continue
		}
		for _, k := range kinds {
			if k.isIn(line) {
				return k.fault("git")
			}
		}
	}
	return nil
}

func (k kind) isIn(line string) bool {
	for _, errno := range k.errnos {
		// A name server that is down gives EAGAIN too.
		if strings.Contains(line, ": "+errno.Error()) && (errno != syscall.EAGAIN || strings.Contains(line, "thread")) {
			return true
		}
	}
	for _, phrase := range k.phrases {
		if strings.Contains(line, phrase) {
			return true
		}
	}
	return false
}

// OfKilled returns the fault for a git that got a SIGKILL which kelix did not
// send. That is how the kernel frees memory.
func OfKilled() *fault.Error { return memory.fault("git was killed, as if it") }

var noFork = lazy.Regexp(`(?i).*: (?:can(?:not|'t) fork|fork: (?:resource temporarily unavailable|cannot allocate memory)).*\s*\z`)

// OfShell returns the fault for a command whose output ends with a shell's
// failure to fork, or nil.
func OfShell(output string) *fault.Error {
	const lastBytes = 1000
	if said := noFork().FindString(output[max(0, len(output)-lastBytes):]); said != "" {
		return processes.fault("a shell").With(said)
	}
	return nil
}
