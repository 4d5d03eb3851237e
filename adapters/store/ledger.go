package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"

	"kelix/loop/branch"
	"kelix/loop/fault"
	"kelix/loop/ledger"
)

const ledgerVersion = 1

// A ledger's file has one whole ledger a line, and the last that can be read
// counts. Appending costs less than replacing a file, and a line that a full
// disk or a power cut has torn loses only itself.
type ledgerLine struct {
	Version int `json:"version"`
	ledger.Ledger
}

func (s Store) ledgerPath(name string) string {
	return s.path("ledgers", branch.Escape(name)+".jsonl")
}

// Ledger returns a branch's ledger.
func (s Store) Ledger(branch string) (ledger.Ledger, error) {
	latest, _, err := readLedger(s.ledgerPath(branch))
	return latest, err
}

func readLedger(path string) (latest ledger.Ledger, size int, err error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return latest, 0, err
	}
	for _, text := range slices.Backward(bytes.Split(data, []byte("\n"))) {
		var line ledgerLine
		err := json.Unmarshal(text, &line)
		if line.Version > ledgerVersion {
			return latest, 0, fault.New(fault.Setup, path+" was written by a newer kelix", "upgrade kelix")
		}
		if err == nil {
			return line.Ledger, len(data), nil
		}
	}
	return latest, 0, nil
}

// UpdateLedger changes a branch's ledger in one step.
func (s Store) UpdateLedger(branch string, update func(*ledger.Ledger)) error {
	const compactAt = 32 << 10
	unlock, err := s.lockBriefly("ledger.lock")
	if err != nil {
		return err
	}
	defer unlock()
	path := s.ledgerPath(branch)
	latest, size, err := readLedger(path)
	if err != nil {
		return err
	}
	update(&latest)
	line, err := json.Marshal(ledgerLine{ledgerVersion, latest})
	if err != nil {
		return err
	}
	if size == 0 || size > compactAt {
		return replace(path, line)
	}
	return appendTo(path, append([]byte("\n"), line...))
}
