package store

import (
	"encoding/json"
	"os"
	"path/filepath"

	"kelix/loop/branch"
	"kelix/loop/ledger"
)

func (s Store) ticksPath(name string) string { return s.path("ticks", branch.Escape(name)+".json") }

// Ticks is empty for a branch that has had none, and if the file is damaged.
func (s Store) Ticks(branch string) (ticks ledger.Ticks) {
	if data, err := os.ReadFile(s.ticksPath(branch)); err != nil || json.Unmarshal(data, &ticks) != nil {
		return ledger.Ticks{}
	}
	return ticks
}

// SetTicks stores them if it can. Only a warning depends on them, so an idle run does not wait for the disk.
func (s Store) SetTicks(branch string, ticks ledger.Ticks) {
	if data, err := json.Marshal(ticks); err == nil && os.MkdirAll(filepath.Dir(s.ticksPath(branch)), 0o777) == nil {
		_ = os.WriteFile(s.ticksPath(branch), data, 0o666)
	}
}

// ForgetTicks ends the warnings of a schedule that is no more.
func (s Store) ForgetTicks(branch string) { os.Remove(s.ticksPath(branch)) }
