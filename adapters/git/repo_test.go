package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// scratch makes a repository with a home of its own.
func scratch(t *testing.T, initFlags ...string) *Repo {
	dir := t.TempDir()
	for name, value := range map[string]string{"HOME": dir, "XDG_CONFIG_HOME": dir, "GIT_CONFIG_NOSYSTEM": "1"} {
		t.Setenv(name, value)
	}
	dir = filepath.Join(dir, "repo")
	if out, err := exec.Command("git", append([]string{"init", "-qb", "main", dir}, initFlags...)...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	location, err := Locate(dir)
	if err != nil {
		t.Fatal(err)
	}
	r := Open(location, "MARK=1")
	sh(t, r, "git config user.name 'Ann Önn Jr.'; git config user.email ann@example.com")
	return r
}

type failer interface{ Fatalf(string, ...any) }

func sh(t failer, r *Repo, script string, args ...string) string {
	cmd := exec.Command("sh", append([]string{"-ec", script, "sh"}, args...)...)
	cmd.Dir, cmd.Stderr = r.Root, os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	return strings.TrimSpace(string(out))
}
