package store

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"kelix/loop/ledger"
)

// projects returns the stores of all the clone's projects.
func (s Store) projects() ([]Store, error) {
	shared := cmp.Or(s.Shared, s.Dir)
	all := []Store{{Dir: shared}}
	dirs, err := listFolder(filepath.Join(shared, "projects"))
	for _, dir := range dirs {
		all = append(all, Store{Dir: dir})
	}
	return all, err
}

// listFolder returns the paths in a folder, which need not exist.
func listFolder(dir string) (paths []string, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths, err
}

// AllLedgers returns the ledger of every branch of every project in the clone,
// and whether another project has a run at work.
func (s Store) AllLedgers() (ledgers []ledger.Ledger, othersRun bool, err error) {
	projects, err := s.projects()
	if err != nil {
		return nil, false, err
	}
	for _, project := range projects {
		othersRun = othersRun || project.Dir != s.Dir && project.Running()
		paths, err := listFolder(project.path("ledgers"))
		if err := cmp.Or(project.CheckFormat(), err); err != nil {
			return nil, false, err
		}
		for _, path := range paths {
			latest, _, err := readLatest[ledger.Ledger](path)
			if err != nil {
				return nil, false, err
			}
			ledgers = append(ledgers, latest)
		}
	}
	return ledgers, othersRun, nil
}
