package main

import (
	"cmp"
	"errors"
	"io"
	"os"
	"sync/atomic"
	"syscall"

	"golang.org/x/term"

	"github.com/urfave/cli/v2"

	"kelix/loop/fault"
	"kelix/planning"
)

// output is where every command writes its result.
var output = &resultWriter{file: os.Stdout}

// resultWriter keeps the first failure for the command's end, so that no run is
// cut short by its output.
type resultWriter struct {
	file   *os.File
	failed atomic.Pointer[error]
}

func (w *resultWriter) Write(p []byte) (int, error) {
	if _, err := w.file.Write(p); err != nil && !w.hasLostReader(err) {
		w.failed.CompareAndSwap(nil, &err)
	}
	return len(p), nil
}

// hasLostReader reports a closed pipe, socket or terminal: nobody wants the rest.
func (w *resultWriter) hasLostReader(err error) bool {
	if errors.Is(err, syscall.EIO) {
		info, statErr := w.file.Stat()
		return statErr == nil && info.Mode()&os.ModeCharDevice != 0
	}
	return errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ECONNRESET)
}

// forScreen returns a terminal as it is, since a screen has to know one to style it.
func (w *resultWriter) forScreen() io.Writer {
	if term.IsTerminal(int(w.file.Fd())) {
		return w.file
	}
	return w
}

// fault returns nil unless some of the result was lost.
func (w *resultWriter) fault() *fault.Error {
	failed := w.failed.Load()
	if failed == nil {
		return nil
	}
	hint := "send it to a place that can take it"
	if errors.Is(*failed, syscall.EFBIG) {
		hint += ", or raise the limit on a file's size (ulimit -f)"
	}
	return fault.New(fault.Setup, "cannot write the output: "+cmp.Or(errors.Unwrap(*failed), *failed).Error(), hint)
}

// sayChanged names the tasks that a command has changed, even if it then failed
// with the error, which it returns.
func sayChanged(c *cli.Context, ids []string, err error, verb, ifNone string) error {
	if len(ids) > 0 {
		stdout.Say("%s %s.\nNext: kelix loop%s", verb, planning.List(ids), targetText(c))
	} else if err == nil {
		stdout.Say("%s", ifNone)
	}
	return err
}
