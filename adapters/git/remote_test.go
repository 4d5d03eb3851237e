package git

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"time"

	"kelix/loop/fault"
)

func TestLinkFailures(t *testing.T) {
	for name, c := range map[string]struct {
		serve   http.HandlerFunc
		timeout time.Duration
		want    fault.Kind
	}{
		"silent": {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, time.Second, fault.Later},
		"broken": {func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }, time.Minute, fault.Later},
		"denying": {func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, "no entry to http://me:made-up@"+r.Host, http.StatusForbidden)
		}, time.Minute, fault.Owner},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for name, value := range map[string]string{"HOME": dir, "XDG_CONFIG_HOME": dir, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ASKPASS": "", "no_proxy": "*"} {
				t.Setenv(name, value)
			}
			server := httptest.NewServer(c.serve)
			defer server.Close()
			url := strings.Replace(server.URL, "://", "://me:made-up@", 1)
			if err := exec.Command("sh", "-ec", `cd "$1"; git init -q; git remote add origin "$2"`, "sh", dir, url).Run(); err != nil {
				t.Fatal(err)
			}
			location, err := Locate(dir)
			if err != nil {
				t.Fatal(err)
			}
			link, err := Open(location, "MARK=1").Link("origin", c.timeout)
			if err == nil {
				_, err = link.Fetch("refs/heads/main")
			}
			if got, ok := errors.AsType[*fault.Error](err); !ok || got.Kind != c.want || strings.Contains(got.Output, "made-up") {
				t.Errorf("got %#v, want a fault of kind %d with no password", err, c.want)
			}
		})
	}
}
