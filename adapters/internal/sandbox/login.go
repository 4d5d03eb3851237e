package sandbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/google/renameio/v2"
)

var syncing sync.Mutex

// syncLogin makes an agent's copy of a login and the owner's file alike, by the newer of the two. A newer copy
// that is no mere renewal may be half written, so it is replaced only before a run.
func syncLogin(state *os.Root, name, ownersPath string, isBeforeRun bool) error {
	syncing.Lock()
	defer syncing.Unlock()
	owners, ownersTime, err := readLogin(os.OpenFile, ownersPath)
	if errors.Is(err, fs.ErrNotExist) && isBeforeRun {
		return state.RemoveAll(name) // the owner has logged out
	}
	copied, copiedTime, _ := readLogin(state.OpenFile, name) // then it is copied anew
	isNewer := !copiedTime.Before(ownersTime) && copiedTime.Before(time.Now())
	switch {
	case err != nil || bytes.Equal(owners, copied):
		return nil // an agent says so itself if it needs a login
	case isNewer && isRenewal(owners, copied):
		target, err := filepath.EvalSymlinks(ownersPath)
		if err != nil {
			return err
		}
		return renameio.WriteFile(target, copied, 0o600)
	case !isNewer || isBeforeRun:
		return putFile(state, name, owners, 0o600)
	}
	return nil
}

func readLogin(open func(string, int, fs.FileMode) (*os.File, error), name string) (text []byte, changed time.Time, err error) {
	const largest = 1 << 20
	file, err := open(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, changed, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, changed, fs.ErrInvalid
	}
	text, err = io.ReadAll(io.LimitReader(file, largest))
	return text, info.ModTime(), err
}

// isRenewal reports whether a login has only new tokens and times. A new account, kind of login or address
// could have the owner's agent fetch settings from elsewhere, or run a command.
func isRenewal(before, after []byte) bool {
	if !json.Valid(before) && !bytes.ContainsRune(after, '{') { // a bare token can say nothing else
		return len(before) > 0 && len(after) > 0
	}
	var old, renewed map[string]json.RawMessage
	if json.Unmarshal(before, &old) != nil || json.Unmarshal(after, &renewed) != nil || len(renewed) == 0 {
		return false
	}
	for key, value := range renewed {
		var was, is string
		_, _ = json.Unmarshal(old[key], &was), json.Unmarshal(value, &is) // only text can be a kind or an address
		switch {
		case bytes.Equal(value, old[key]):
		case bytes.HasPrefix(value, []byte("{")):
			if !isRenewal(old[key], value) {
				return false
			}
		case was != is && (key == "type" || key == "key" || key != "scope" && strings.Contains(is, "://")):
			return false
		}
	}
	return true
}
