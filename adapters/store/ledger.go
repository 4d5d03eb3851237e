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

// A ledger's file has its whole content on each line, and the last that can be
// read counts. Appending costs less than replacing a file, and a line that a
// full disk or a power cut has torn loses only itself.
type ledgerLine[T ledgers] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

type ledgers interface {
	ledger.Ledger | ledger.Account | Outbox
}

func (s Store) ledgerPath(name string) string {
	return s.path("ledgers", branch.Escape(name)+".jsonl")
}

const accountFile = "account.jsonl"

// Ledger returns a branch's ledger.
func (s Store) Ledger(branch string) (ledger.Ledger, error) {
	// A run or a dashboard may outlive the upgrade that marks the clone.
	if err := s.CheckFormat(); err != nil {
		return ledger.Ledger{}, err
	}
	latest, _, err := readLatest[ledger.Ledger](s.ledgerPath(branch))
	return latest, err
}

// UpdateLedger changes a branch's ledger in one step.
func (s Store) UpdateLedger(branch string, update func(*ledger.Ledger)) error {
	return updateLatest(s, s.ledgerPath(branch), update)
}

// Account returns what the clone's agents have used.
func (s Store) Account() (ledger.Account, error) {
	latest, _, err := readLatest[ledger.Account](s.path(accountFile))
	return latest, err
}

// UpdateAccount changes that in one step.
func (s Store) UpdateAccount(update func(*ledger.Account)) error {
	return updateLatest(s, s.path(accountFile), update)
}

func readLatest[T ledgers](path string) (latest T, size int, err error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return latest, 0, err
	}
	for _, text := range slices.Backward(bytes.Split(data, []byte("\n"))) {
		var line ledgerLine[T]
		err := json.Unmarshal(text, &line)
		if line.Version > format {
			return latest, 0, fault.Newer(path, line.Version, format)
		}
		if err == nil {
			return line.Data, len(data), nil
		}
	}
	return latest, 0, nil
}

func updateLatest[T ledgers](s Store, path string, update func(*T)) error {
	const compactAt, leastLines = 32 << 10, 4
	if err := s.CheckFormat(); err != nil {
		return err
	}
	unlock, err := s.lockBriefly("ledger.lock")
	if err != nil {
		return err
	}
	defer unlock()
	latest, size, err := readLatest[T](path)
	if err != nil {
		return err
	}
	update(&latest)
	line, err := json.Marshal(ledgerLine[T]{format, latest})
	if err != nil {
		return err
	}
	if size == 0 || size > max(compactAt, leastLines*len(line)) {
		return replace(path, line)
	}
	return appendTo(path, append([]byte("\n"), line...))
}
