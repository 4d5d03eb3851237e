// Package account keeps what the chat bridge stores for one user, none of which
// is a project's state.
package account

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/google/renameio/v2"

	"kelix/loop/fault"
)

// Account is one user's folder. Its methods may be called from many goroutines.
type Account struct {
	dir  string
	warn func(string)

	mutex        sync.Mutex
	conversation conversation
	unsaved      *Context // in place of a file that a newer kelix wrote
}

// Open reads an account. It creates nothing.
func Open(dir string, warn func(string)) (*Account, error) {
	for _, path := range []string{filepath.Dir(dir), dir} {
		if info, err := os.Lstat(path); err == nil && !info.IsDir() {
			return nil, fault.New(fault.Setup, path+" is a link or a file", "put a folder in its place, so that nothing is stored outside the root")
		}
	}
	a := &Account{dir: dir, warn: warn}
	if found, err := read[conversationSchema](a.path(conversationFile)); err == nil && found.Version > version {
		return nil, fault.Newer(a.path(conversationFile), found.Version, version)
	}
	a.conversation = readOrBackup[conversation](a, conversationFile)
	return a, nil
}

func (a *Account) path(parts ...string) string {
	return filepath.Join(append([]string{a.dir}, parts...)...)
}

type stored interface {
	Context | contextSchema | conversation | conversationSchema | Action | Run
}

func read[T stored](path string) (value T, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	return value, err
}

func write[T stored](path string, value T) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, append(data, '\n'), 0o600, renameio.WithTempDir(filepath.Dir(path)))
}

const backupSuffix = ".bak"

func writeWithBackup[T stored](path string, value T) error {
	if err := write(path, value); err != nil {
		return err
	}
	return write(path+backupSuffix, value)
}

// readOrBackup reads a file, or else its backup, or else gives the zero value.
func readOrBackup[T interface {
	stored
	isValid() bool
}](a *Account, name string) (none T) {
	for _, path := range []string{a.path(name), a.path(name + backupSuffix)} {
		value, err := read[T](path)
		if err == nil && value.isValid() {
			return value
		}
		if !errors.Is(err, fs.ErrNotExist) {
			a.warn(path + " is damaged, and is passed over")
		}
	}
	return none
}
