// Package tempfile makes files for data that is too large for memory.
package tempfile

import "os"

// Unlinked returns a file that leaves nothing behind, however the process ends.
// The folder "" is the system's temporary one.
func Unlinked(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, "kelix-")
	if err == nil {
		os.Remove(file.Name())
	}
	return file, err
}
