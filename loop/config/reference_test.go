package config

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// TestReference holds the table of keys in the manual to the code.
func TestReference(t *testing.T) {
	const file = "../../docs/reference/config.md"
	rows, current, c := "| Key | Default | Meaning |\n|---|---|---|\n", "", defaults()
	for _, s := range c.settings() {
		table, field := splitKey(s.key)
		if table != current {
			rows, current = rows+fmt.Sprintf("| **[%s]** | | |\n", table), table
		}
		if s.doc == "" {
			t.Errorf("%s has no description", s.key)
		}
		rows += strings.Replace(fmt.Sprintf("| `%s` | `%s` | %s |\n", field, strings.Replace(s.show(), `""`, "", 1), s.doc), " `` ", " ", 1)
	}
	page, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	at := regexp.MustCompile(`(?s)<!-- make docs -->\n(.*)<!-- end -->`).FindSubmatchIndex(page)
	if os.Getenv("UPDATE_DOCS") != "" {
		err = os.WriteFile(file, []byte(string(page[:at[2]])+rows+string(page[at[3]:])), 0o666)
	} else if diff := cmp.Diff(string(page[at[2]:at[3]]), rows); diff != "" {
		err = fmt.Errorf("%s is out of date; run make docs\n%s", file, diff)
	}
	if err != nil {
		t.Error(err)
	}
}
