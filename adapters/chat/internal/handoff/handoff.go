// Package handoff keeps where a project stood when it was paused from chat, for
// whichever of its users resumes it.
package handoff

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"

	"kelix/planning"
)

// Handoff is what one pause leaves.
type Handoff struct {
	// Stopped is the time of the project's stop file, which tells this pause from a later one.
	Stopped time.Time `json:"stopped"`
	By      string    `json:"by"`
	Notes   []string  `json:"notes"`
	Phase   string    `json:"phase"`      // that was active, with its title
	Only    string    `json:"only_phase"` // to which the paused run was limited
	Tasks   []Task    `json:"tasks"`
}

// Task is how one stood.
type Task struct {
	ID    string             `json:"id"`
	Title string             `json:"title"`
	State planning.TaskState `json:"state"`
}

// File is the place of one project's handoff.
type File string

// FileOf returns that place under the bridge's root.
func FileOf(root, project string) File {
	sum := sha256.Sum256([]byte(project))
	return File(filepath.Join(root, ".handoffs", hex.EncodeToString(sum[:16])+".json"))
}

// Read returns the handoff of the pause that began at a time, or nil if that left none.
func (f File) Read(stopped time.Time) (*Handoff, error) {
	var h Handoff
	data, err := os.ReadFile(string(f))
	if err == nil {
		err = json.Unmarshal(data, &h)
	}
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("passing over the handoff %s: %w", f, err)
	case stopped.IsZero() || !h.Stopped.Equal(stopped):
		return nil, nil
	}
	return &h, nil
}

// Write replaces the project's handoff.
func (f File) Write(h Handoff) error {
	dir := filepath.Dir(string(f))
	data, err := json.MarshalIndent(h, "", "  ")
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return err
	}
	return renameio.WriteFile(string(f), append(data, '\n'), 0o600, renameio.WithTempDir(dir))
}
