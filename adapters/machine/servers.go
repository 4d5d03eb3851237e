package machine

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"kelix/adapters/release"
	"kelix/adapters/worktree"
)

// server is a kelix that runs until it is stopped, and so outlives an upgrade.
// It holds a lock on its record, which tells it from one that has died.
type server struct {
	Command string    `json:"command"`
	PID     int       `json:"pid"`
	Version string    `json:"version"`
	Program string    `json:"program"`
	Built   time.Time `json:"built"`
}

func serversDir() (string, error) {
	state, err := worktree.StateFolder()
	return filepath.Join(state, "servers"), err
}

// Announce records this process for the doctor, if it can.
func Announce(command, version string) (withdraw func()) {
	program, _ := os.Executable() // if there is none, neither is there a file
	info, statErr := os.Stat(program)
	dir, err := serversDir()
	if statErr != nil || err != nil || os.MkdirAll(dir, 0o700) != nil {
		return func() {}
	}
	record := flock.New(filepath.Join(dir, rand.Text()))
	if data, err := json.Marshal(server{command, os.Getpid(), version, program, info.ModTime()}); err == nil && record.Lock() == nil {
		_ = os.WriteFile(record.Path(), data, 0o600) // it serves either way
	}
	return func() {
		os.Remove(record.Path())
		record.Close()
	}
}

// Outdated describes the user's servers and bridges that are older than their
// program on disk, or than this one.
func (m Machine) Outdated() (found []string) {
	dir, _ := serversDir()      // then it lists none
	files, _ := os.ReadDir(dir) // likewise
	for _, file := range files {
		record := flock.New(filepath.Join(dir, file.Name()), flock.SetFlag(os.O_RDONLY))
		isFree, err := record.TryRLock()
		record.Close()
		var s server
		switch data, _ := os.ReadFile(record.Path()); { // one that is gone is empty
		case err != nil || json.Unmarshal(data, &s) != nil:
		case isFree:
			os.Remove(record.Path())
		case s.isReplaced() || release.IsReleased(s.Version) && release.Compare(s.Version, m.Version) < 0:
			found = append(found, fmt.Sprintf("kelix %s (process %d, version %s) is older than the binary on disk; restart it: through its service, or by kill %[2]d and the same command again", s.Command, s.PID, s.Version))
		}
	}
	return found
}

func (s server) isReplaced() bool {
	info, err := os.Stat(s.Program)
	return err != nil || !info.ModTime().Equal(s.Built)
}
