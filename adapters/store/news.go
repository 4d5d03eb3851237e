package store

import (
	"encoding/json"
	"os"
	"slices"

	"kelix/loop/branch"
)

// News returns those of the causes that the last run for a target did not
// report, so that cron mails each once. If the run saw all there is, what it
// does not report is forgotten, and is news again when it comes back.
func (s Store) News(target string, causes []string, sawAll bool) []string {
	path := s.path("told", branch.Escape(target)+".json")
	var told []string
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &told) != nil {
		told = nil
	}
	known := map[string]bool{}
	for _, cause := range told {
		known[cause] = true
	}
	news := slices.DeleteFunc(slices.Clone(causes), func(cause string) bool { return known[cause] })
	now := causes
	if !sawAll {
		now = slices.Concat(told, news)
	}
	if data, err := json.Marshal(now); err == nil && !slices.Equal(now, told) {
		_ = replace(path, data) // at worst the owner is told twice
	}
	return news
}
