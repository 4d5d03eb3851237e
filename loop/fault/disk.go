package fault

import (
	"errors"
	"strings"
	"syscall"
)

// OfDisk returns the fault for an error that a full or read-only disk explains,
// or nil. It goes by the text, since that is all that git hands on.
func OfDisk(err error) *Error {
	text := strings.ToLower(err.Error())
	switch {
	case strings.Contains(text, syscall.ENOSPC.Error()), strings.Contains(text, "quota exceeded"), strings.Contains(text, "out of diskspace"):
		return New(Setup, err.Error(), "free some space; the next run goes on")
	case strings.Contains(text, syscall.EROFS.Error()), errors.Is(err, syscall.EACCES):
		return New(Setup, err.Error(), "give this user access to it; the next run goes on")
	}
	return nil
}
