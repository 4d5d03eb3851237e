package store

import (
	"fmt"
	"os"
	"testing"

	"kelix/loop/fault"
	"kelix/loop/ledger"
)

func TestLedgerSurvivesTornLinesAndStaysSmall(t *testing.T) {
	s := Store{Dir: t.TempDir()}
	path := s.ledgerPath("kelix/work")
	for i := range 1000 {
		if err := s.UpdateLedger("kelix/work", func(l *ledger.Ledger) { l.BlockedInARow = append(l.BlockedInARow, fmt.Sprint(i)) }); err != nil {
			t.Fatal(err)
		}
		if err := appendTo(path, []byte("\n{\"version\":1,\"blocked_in")); err != nil {
			t.Fatal(err)
		}
	}
	got, err := s.Ledger("kelix/work")
	if info, _ := os.Stat(path); err != nil || len(got.BlockedInARow) != 1000 || info.Size() > 50<<10 {
		t.Errorf("got %+v and %v, in %d bytes", got, err, info.Size())
	}
	if err := appendTo(path, []byte("\n{\"version\":2}")); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Ledger("kelix/work"); !fault.Is(err, fault.Setup) {
		t.Errorf("a newer format gave %v", err)
	}
}

func TestAnOpenStoreNoticesAnUpgrade(t *testing.T) {
	s := Store{Dir: t.TempDir()}
	if err := replace(s.path("format"), []byte("2\n")); err != nil {
		t.Fatal(err)
	}
	_, readErr := s.Ledger("main")
	writeErr := s.UpdateLedger("main", (*ledger.Ledger).Resume)
	if files, _ := os.ReadDir(s.Dir); !fault.Is(readErr, fault.Setup) || !fault.Is(writeErr, fault.Setup) || len(files) != 1 {
		t.Errorf("got %v and %v, and the files %v", readErr, writeErr, files)
	}
}
