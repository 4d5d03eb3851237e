package release

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestCheck(t *testing.T) {
	for name, c := range map[string]struct {
		status     int
		body, want string
	}{
		"the latest":   {200, `{"tag_name": "v1.2.0"}`, "v1.2.0"},
		"a list":       {200, `[{"tag_name": "v3.0.0", "draft": true}, {"tag_name": "v2.0.0-rc1", "prerelease": true}, {"tag_name": "nightly"}, {"tag_name": "1.9.0"}, {"tag_name": "v1.10.0"}]`, "v1.10.0"},
		"none listed":  {200, `[]`, ""},
		"none yet":     {404, `{"message": "Not Found"}`, ""},
		"rate limit":   {403, `{"message": "API rate limit exceeded"}`, "says 403 Forbidden"},
		"another page": {200, `<html>`, "is not in GitHub's format"},
	} {
		t.Run(name, func(t *testing.T) {
			asked := 0
			feed := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				asked++
				w.WriteHeader(c.status)
				fmt.Fprint(w, c.body)
			}))
			defer feed.Close()
			file := t.TempDir() + "/kelix/release.json"
			check := func(wantAsked int) {
				t.Helper()
				answer, err := Check(t.Context(), feed.URL, file)
				if err == nil && answer.Latest.Tag != c.want || err != nil && (c.want == "" || !strings.Contains(err.Error(), c.want)) || asked != wantAsked {
					t.Errorf("got %+v, %v after %d requests; want %q after %d", answer, err, asked, c.want, wantAsked)
				}
			}
			check(1)
			check(1)
			// A day passes, and then the clock jumps back.
			for i, shift := range []time.Duration{-25 * time.Hour, 1000 * time.Hour} {
				data, _ := os.ReadFile(file)
				data = regexp.MustCompile(`"asked":"[^"]+"`).ReplaceAll(data, fmt.Appendf(nil, `"asked":%q`, time.Now().Add(shift).Format(time.RFC3339)))
				if err := os.WriteFile(file, data, 0o600); err != nil {
					t.Fatal(err)
				}
				check(2 + i)
			}
		})
	}
}

func TestIsReleased(t *testing.T) {
	for version, want := range map[string]bool{
		"1.9.0": true, "v1.10.0-rc.1": true, "0.0.0-dev": false, "0.0.0-dev+abc1234": false, "nightly": false,
		"1.0.0-3-gabc1234": false, "1.0.0-dirty": false, "v0.0.0-20260101000000-abcdef123456": false,
	} {
		if got := IsReleased(version); got != want {
			t.Errorf("%s: got %v", version, got)
		}
	}
}
