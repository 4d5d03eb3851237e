package forge

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kelix/adapters/proc"
	"kelix/internal/forge"
	"kelix/internal/forge/standin"
	"kelix/loop/config"
)

// TestMain keeps the tests from the machine's own tokens and logins.
func TestMain(m *testing.M) {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		for _, prefix := range []string{"GH_", "GITHUB_", "GL_", "GITLAB_", "GITEA_", "FORGEJO_", "CI_SERVER_"} {
			if strings.HasPrefix(name, prefix) {
				_ = os.Unsetenv(name)
			}
		}
	}
	_ = os.Setenv(proc.ForgeTokenVariable, standin.Token)
	os.Exit(m.Run())
}

// people are what a stand-in and the real Gitea have in common.
type people interface {
	OpenRequest(by, from string, wanted forge.Request) (int, error)
	Comment(number int, by, text string) error
	Review(number int, by string, verdict forge.Verdict, text string, lines ...standin.Line) error
	Dismiss(number int, author string) error
	SetJob(number int, name string, state forge.JobState, output string) error
	Close(number int) error
	Merge(number int, method standin.Method, message string) error
	Protect(rules standin.Rules) error
	Label(number int, by, label string) error
	Unlabel(number int, by, label string) error
	EditIssue(number int, title, body string) error
	CloseIssue(number int) error
}

// world is one repository on a forge, with a clone of it.
type world struct {
	*testing.T
	people
	settings  config.Forge
	clone     string
	gitURL    func(repo string) string
	await     func(repo, branch string) error
	fork      func(login string) (string, error)
	openIssue func(by, title, body string) (int, error)
	makeDraft func(number int) error
}

var kinds = []string{"gitea", "github", "gitlab"}

func newStandin(t *testing.T, kind string) (*world, *standin.Forge) {
	f := must(standin.Start(kind, filepath.Join(t.TempDir(), "shop.git")))(t)
	t.Cleanup(f.Stop)
	w := &world{
		T: t, people: f, settings: config.Forge{Kind: kind, URL: f.URL, Repo: standin.Repo}, gitURL: f.GitURL,
		await:     func(_, _ string) error { return nil },
		fork:      func(login string) (string, error) { return f.Fork(login, t.TempDir()) },
		openIssue: func(by, title, body string) (int, error) { return f.OpenIssue(by, title, body), nil },
		makeDraft: func(number int) error { return f.SetDraft(number, true) },
	}
	return w.start(), f
}

func (w *world) start() *world {
	w.clone = w.TempDir()
	w.git("init", "-q", "-b", "main")
	w.git("commit", "-q", "--allow-empty", "-m", "start")
	w.git("push", "-q", w.gitURL(w.settings.Repo), "main")
	w.ok(w.await(w.settings.Repo, "main"))
	return w
}

func (w *world) git(args ...string) string {
	w.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=Owner", "-c", "user.email=owner@example.com"}, args...)...)
	cmd.Dir, cmd.Env = w.clone, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.clone, "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.Fatalf("git %v: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// push puts a branch on a repository, with one commit on top of the first, and returns that commit.
func (w *world) push(repo, branch, file, text string) string {
	w.Helper()
	w.git("checkout", "-q", "--detach", "main")
	w.ok(os.WriteFile(filepath.Join(w.clone, file), []byte(text), 0o666))
	w.git("add", file)
	w.git("commit", "-q", "-m", "write "+file)
	w.git("push", "-q", "--force", w.gitURL(repo), "HEAD:refs/heads/"+branch)
	w.ok(w.await(repo, branch))
	return w.git("rev-parse", "HEAD")
}

// connect opens the forge from a clone whose remote is the repository or a fork.
func (w *world) connect(remote string) Connection {
	w.Helper()
	return must(Open(w.settings, w.gitURL(remote)))(w.T)
}

// offer pushes a branch that adds a file, and opens its request.
func (w *world) offer(c Connection, branch, file string) forge.Request {
	w.Helper()
	w.push(w.settings.Repo, branch, file, "one\ntwo\n"+branch+"\n")
	return must(c.Create(w.Context(), forge.Request{Branch: branch, Base: "main", Title: "write " + file, Body: "because"}))(w.T)
}

func (w *world) ok(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}
