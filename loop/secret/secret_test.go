package secret

import (
	"cmp"
	"strings"
	"testing"
)

func TestScrub(t *testing.T) {
	set := From([]string{
		"MY_API_KEY=open-sesame-123", `DB_PASSWORD=a"b\\cdefg`, "DATABASE_URL=postgres://me:hunter22@db/shop", "PGPASSWORD=tiny",
		"GIT_AUTHOR_NAME=Someone Else", "SSH_AUTH_SOCK=/run/agent", "PWD=/home/project", "KEYBOARD=dvorak-uk", "SSH_KEY=/home/me/id.pem",
		"AUTH_URL=http://localhost:3000", "CONN=Server=db;Password=s3cr3t!;",
	})
	token := "sk-" + strings.Repeat("a1", 12)
	for text, want := range map[string]string{
		"key=open-sesame-123;":           "key=[redacted];",
		`{"out":"a\"b\\\\cdefg"}`:        `{"out":"[redacted]"}`,
		"postgres://me:hunter22@db":      "postgres://me:[redacted]@db",
		`"\n` + token + `"`:              `"\n[redacted]"`,
		"ghp_" + strings.Repeat("x", 36): "[redacted]",
		"http://localhost:3000 s3cr3t!":  "http://localhost:3000 [redacted]",
		"ta" + token:                     "",
		"tiny, Someone Else, /run/agent, /home/project, dvorak-uk, /home/me/id.pem": "",
	} {
		if got := set.Scrub(text); got != cmp.Or(want, text) {
			t.Errorf("%q: got %q", text, got)
		}
	}
	if guarded := set.Guarded(); len(guarded) != 1 || guarded[0].Name != "MY_API_KEY" {
		t.Errorf("guarded: %v", guarded)
	}
}
