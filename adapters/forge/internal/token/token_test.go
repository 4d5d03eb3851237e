package token

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kelix/adapters/forge/internal/address"
	"kelix/loop/config"
)

// These answer as gh 2.102 and glab 1.91 do: a variable counts for any host, and so does glab's global token.
var programs = map[string]string{
	"gh":   `[ -z "$GH_ENTERPRISE_TOKEN" ] || { echo "$GH_ENTERPRISE_TOKEN"; exit; }; [ "$*" = "auth token --hostname github.example.com" ] && echo login`,
	"glab": `[ "$*" = "auth git-credential get" ] && printf 'username=\npassword=%s\n' "${GITLAB_TOKEN:-login}"`,
}

func TestFind(t *testing.T) {
	bin := t.TempDir()
	for name, script := range programs {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin)
	for _, c := range []struct{ remote, url, variables, want string }{
		{"git@github.com:a/b", "", "KELIX_FORGE_TOKEN GH_TOKEN", "KELIX_FORGE_TOKEN"},
		{"git@github.com:a/b", "", "GH_TOKEN GITHUB_TOKEN GH_ENTERPRISE_TOKEN", "GH_TOKEN"},
		{"git@github.com:a/b", "", "GITHUB_TOKEN GH_ENTERPRISE_TOKEN GH_HOST=github.com", "GITHUB_TOKEN"},
		{"git@acme.ghe.com:a/b", "", "GH_TOKEN", "GH_TOKEN"},
		{"git@github.example.org:a/b", "", "GH_TOKEN GH_ENTERPRISE_TOKEN", "GH_ENTERPRISE_TOKEN"},
		{"git@github.example.org:a/b", "", "GITHUB_TOKEN GITHUB_SERVER_URL=https://github.example.org", "GITHUB_TOKEN"},
		{"work:a/b", "https://github.example.org", "GH_ENTERPRISE_TOKEN GH_HOST=github.example.org", "GH_ENTERPRISE_TOKEN"},
		{"git@github.example.com:a/b", "", "GH_TOKEN", "the login of gh"},
		{"git@gitlab.example.com:a/b", "", "GITLAB_TOKEN GH_TOKEN", "GITLAB_TOKEN"},
		{"git@gitlab.example.com:a/b", "", "GITLAB_TOKEN GITLAB_HOST=gitlab.com", "the login of glab"},
		{"http://gitea.example.com:3000/a/b", "", "GITEA_TOKEN", "GITEA_TOKEN"},

		// The project's config names a server at will.
		{"git@github.com:a/b", "https://github.example.org", "GH_TOKEN GH_ENTERPRISE_TOKEN", ""},
		{"git@github.com:a/b", "https://other.ghe.com", "GH_TOKEN", ""},
		{"git@github.com:a/b", "http://github.com", "GH_TOKEN", ""},
		{"git@github.com:a/b", "http://github.example.com", "", ""},
		{"git@gitlab.com:a/b", "https://gitlab.example.org", "GITLAB_TOKEN", ""},
		{"https://gitea.example.com/a/b", "https://gitea.example.com:8443", "GITEA_TOKEN", ""},
		{"https://gitea.example.com/a/b", "http://gitea.example.com", "GITEA_TOKEN", ""},

		{"git@github.example.org:a/b", "", "GH_TOKEN", ""},
		{"git@github.example.org:a/b", "", "GH_ENTERPRISE_TOKEN GH_HOST=github.example.com", ""},
		{"git@gitea.example.com:a/b", "", "GH_TOKEN GITLAB_TOKEN", ""},
		{"git@github.com:a/b", "", `KELIX_FORGE_TOKEN="quoted" GH_TOKEN`, ""},
	} {
		for _, u := range usualVariables() {
			for _, name := range slices.Concat(u.names, u.hostNames, []string{"KELIX_FORGE_TOKEN"}) {
				t.Setenv(name, "")
			}
		}
		for entry := range strings.FieldsSeq(c.variables) {
			name, value, hasValue := strings.Cut(entry, "=")
			if !hasValue {
				value = name + "\n"
			}
			t.Setenv(name, value)
		}
		a, err := address.Find(config.Forge{URL: c.url}, c.remote)
		if err != nil {
			t.Fatal(err)
		}
		want := Token{c.want, c.want}
		if strings.Contains(c.want, "login") {
			want.Value = "login"
		}
		if got, err := Find(a); got != want || (err == nil) != (c.want != "") {
			t.Errorf("%+v: got %+v, %v", c, got, err)
		}
	}
}
