// Package fault holds the errors that are not kelix's own failures, sorted by
// who has to act on them.
package fault

import (
	"errors"
	"fmt"

	"kelix/planning"
)

// Kind says who has to act.
type Kind int

// The kinds of fault.
const (
	Setup Kind = iota + 1 // usage, config or the machine is wrong
	Owner                 // nothing can go on until the owner acts
	Later                 // it should pass by itself
)

// Error says what is wrong and what to do.
type Error struct {
	Kind   Kind
	Cause  string
	Hint   string
	Output string // what a program printed, if that explains the cause
}

func (e *Error) Error() string { return e.Cause }

// New returns a fault.
func New(kind Kind, cause, hint string) *Error {
	return &Error{Kind: kind, Cause: cause, Hint: hint}
}

// From returns a problem in the owner's files as a fault.
func From(kind Kind, problem planning.Problem) *Error {
	return New(kind, problem.String(), problem.Hint)
}

// With adds a program's output.
func (e *Error) With(output string) *Error {
	e.Output = output
	return e
}

// Is reports whether err is a fault of the kind.
func Is(err error, kind Kind) bool {
	fault, ok := errors.AsType[*Error](err)
	return ok && fault.Kind == kind
}

// Newer refuses data that a later release has written, which this one could damage.
func Newer(file string, format, known int) *Error {
	return New(Setup, fmt.Sprintf("%s is in format %d, from a newer kelix; this one knows format %d", file, format, known), "upgrade kelix; that data is left as it is")
}
