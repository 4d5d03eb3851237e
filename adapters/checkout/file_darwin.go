package checkout

import (
	"os"

	"golang.org/x/sys/unix"
)

func swapFiles(a, b string) error { return unix.RenamexNp(a, b, unix.RENAME_SWAP) }

// macOS has no way to ask whether a file is being written.
func awaitWriters(*os.File) (release func()) { return func() {} }
