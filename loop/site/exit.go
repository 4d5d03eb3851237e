package site

import (
	"fmt"
	"time"

	"kelix/internal/testresult"
)

// Exit is how a process ended.
type Exit struct {
	Code    int
	Signal  string
	Expired time.Duration // the limit that it was ended for, if any
	Silent  bool          // that limit was the one on silence
	Denied  string        // what a sandbox seems to have kept from it, and the key that allows that
	Took    time.Duration
	Tests   *testresult.Report // nil unless the command asked for it
	// IsPathDenied is set if Denied is of a path, which is surer than that the network or a variable was missed.
	IsPathDenied bool
}

// OK reports whether the process succeeded.
func (e Exit) OK() bool { return e.Code == 0 && e.Signal == "" && e.Expired == 0 }

// AtOnce reports whether the process ended too soon to have had a model's answer.
func (e Exit) AtOnce() bool { return e.Took < 5*time.Second }

// CannotRun reports a shell's two ways to say that it could not start a program.
func (e Exit) CannotRun() bool { return e.Expired == 0 && (e.Code == 126 || e.Code == 127) }

// WithDenial adds to the reason for a failure what the sandbox seems to have kept from the process.
func (e Exit) WithDenial(reason string) string {
	if e.Denied == "" {
		return reason
	}
	return reason + " (" + e.Denied + ")"
}

// Hint returns the fix for a failure that seems to be the sandbox's doing, or else the given one.
func (e Exit) Hint(otherwise string) string {
	if e.Denied == "" {
		return otherwise
	}
	return "change that key of [sandbox]; kelix doctor shows what can be reached from inside"
}

// String completes a sentence about the process.
func (e Exit) String() string {
	if plain := e; e.Denied != "" {
		plain.Denied = ""
		return e.WithDenial(plain.String())
	}
	switch {
	case e.Silent:
		return fmt.Sprintf("timed out after %s with no output (inactivity_timeout_seconds)", e.Expired)
	case e.Expired > 0:
		return fmt.Sprintf("timed out after %s (timeout_seconds)", e.Expired)
	case e.Signal != "":
		return "was ended by the signal " + e.Signal
	}
	return fmt.Sprintf("exited with status %d", e.Code)
}
