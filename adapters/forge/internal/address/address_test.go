package address

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"kelix/loop/config"
	"kelix/loop/fault"
)

func TestFind(t *testing.T) {
	type settings = config.Forge
	both := settings{Kind: "gitea", URL: "http://127.0.0.1:3000/", Repo: "a/b"}
	for _, c := range []struct {
		remote   string
		settings settings
		want     string // the kind, the server, the repository, and for a fork its name and the address to fetch; or the key to set
	}{
		{"https://github.com/a/b", settings{}, "github https://github.com a/b"},
		{"https://me:secret@WWW.GitHub.com/a/b.js.git/", settings{}, "github https://github.com a/b.js"},
		{"git@github.com:a/b.git", settings{}, "github https://github.com a/b"},
		{"github.com:/a/b", settings{Repo: "A/B"}, "github https://github.com A/B"},
		{"ssh://git@ssh.github.com:443/a/b.git", settings{}, "github https://github.com a/b"},
		{"acme@acme.ghe.com:a/b.git", settings{}, "github https://acme.ghe.com a/b"},
		{"git://github.example.com/a/b", settings{}, "github https://github.example.com a/b"},
		{"git+ssh://git@gitlab.example.com:2222/a/b/c.git", settings{}, "gitlab https://gitlab.example.com a/b/c"},
		{"https://gitlab.com/github/b/c/d", settings{}, "gitlab https://gitlab.com github/b/c/d"},
		{"https://example.com/lab/a/b/c.git", settings{Kind: "gitlab", URL: "https://example.com/lab"}, "gitlab https://example.com/lab a/b/c"},
		{"git@example.com:lab/b/c.git", settings{Kind: "gitlab", URL: "https://example.com/lab"}, "gitlab https://example.com/lab lab/b/c"},
		{"https://codeberg.org/a/b", settings{}, "gitea https://codeberg.org a/b"},
		{"http://me@example.com:3000/x/y/a/b.git", settings{Kind: "gitea"}, "gitea http://example.com:3000/x/y a/b"},
		{"git@[::1]:a/b", settings{Kind: "gitea"}, "gitea https://[::1] a/b"},
		{"work:a/b", settings{URL: "https://github.com"}, "github https://github.com a/b"},

		{"git@github.com:me/b.git", settings{Repo: "a/b"}, "github https://github.com a/b me/b git@github.com:a/b.git"},
		{"ssh://git@gitlab.com:22/me/c", settings{Repo: "a/b/c"}, "gitlab https://gitlab.com a/b/c me/c ssh://git@gitlab.com:22/a/b/c.git"},
		{"https://me:secret@gitea.example.com/x/me/b", settings{Repo: "a/b"}, "gitea https://gitea.example.com/x a/b me/b https://me@gitea.example.com/x/a/b.git"},
		{"github.com-work:me/b", settings{URL: "https://github.com", Repo: "a/b"}, "github https://github.com a/b me/b github.com-work:a/b.git"},
		{"git@ssh.example.com:me/b", both, "gitea http://127.0.0.1:3000 a/b me/b http://127.0.0.1:3000/a/b.git"},

		{"/srv/me/b.git", both, "gitea http://127.0.0.1:3000 a/b"},
		{"../x:y/b", both, "gitea http://127.0.0.1:3000 a/b"},
		{"file:///me/b", both, "gitea http://127.0.0.1:3000 a/b"},
		{"ssh://example.com/srv/git/me/b", both, "gitea http://127.0.0.1:3000 a/b"},
		{"helper::https://example.com/me/b", both, "gitea http://127.0.0.1:3000 a/b"},

		{"/srv/a/b.git", settings{}, "set [forge] url"},
		{"git@github.com-work:a/b", settings{}, "set [forge] url"},
		{"github-work:a/b", settings{}, "set [forge] url"},
		{"https://me:secret@git.example.com/a/b", settings{}, "set [forge] kind"},
		{"https://me:secret@github.com/a", settings{}, "set [forge] repo"},
		{"https://github.com/../b", settings{}, "set [forge] repo"},
		{"/srv/a/b.git", settings{URL: "https://github.com"}, "set [forge] repo"},
		{"https://github.com/a/b", settings{Repo: "a/b/c"}, "set [forge] repo"},
	} {
		a, err := Find(c.settings, c.remote)
		got := fmt.Sprint(a.Kind, " ", a.Server, " ", a.Repo)
		if failed, ok := errors.AsType[*fault.Error](err); ok && !strings.Contains(failed.Cause, "secret") {
			got = failed.Hint[:min(len(failed.Hint), len(c.want))]
		} else if a.IsFork() || a.FetchURL != "" {
			got += " " + a.Source + " " + a.FetchURL
		}
		if got != c.want {
			t.Errorf("%s with %+v: got %q, want %q", c.remote, c.settings, got, c.want)
		}
	}
}

// The address that Find gives for a fork's base is one that it reads as that base.
func FuzzFind(f *testing.F) {
	for _, remote := range []string{"git@github.com:a/b.git", "https://u:p@example.com:1/x/a/b", "ssh://git@[::1]:22/a/b/", "a.b:c/d"} {
		f.Add(remote)
	}
	f.Fuzz(func(t *testing.T, remote string) {
		settings := config.Forge{Kind: "gitea", Repo: "own/shop"}
		a, err := Find(settings, remote)
		if err != nil || !a.IsFork() {
			return
		}
		if base, err := Find(settings, a.FetchURL); err != nil || base.IsFork() || base.Server.Host != a.Server.Host {
			t.Fatalf("%q gives %+v, and that %+v, %v", remote, a, base, err)
		}
	})
}
