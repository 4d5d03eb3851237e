//go:build real

package forge

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"kelix/adapters/proc"
	"kelix/internal/forge"
	"kelix/internal/forge/realgitea"
	"kelix/internal/forge/standin"
	"kelix/loop/config"
	"kelix/loop/fault"
)

func TestRealGitea(t *testing.T) {
	server := realgitea.Start(t, "[api]\nMAX_RESPONSE_ITEMS = 2\n")
	newWorld := func(t *testing.T) *world {
		r := must(server.NewRepository())(t)
		w := &world{
			T: t, people: r, settings: config.Forge{Kind: "gitea", URL: server.URL, Repo: r.Name}, await: r.AwaitBranch, fork: r.Fork, openIssue: r.OpenIssue, makeDraft: r.MakeDraft,
			gitURL: func(repo string) string { return server.GitURL(realgitea.Admin, repo) },
		}
		return w.start()
	}
	t.Run("scopes", func(t *testing.T) {
		w := newWorld(t)
		for scopes, want := range map[string]string{"read:repository write:issue": "write:repository", "write:repository read:issue": "write:issue", "write:repository write:issue": ""} {
			t.Setenv(proc.ForgeTokenVariable, must(server.NewToken(standin.Bot, strings.Fields(scopes)...))(t))
			if err := errorOf(w.tryRights(w.connect(w.settings.Repo))); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), "required=["+want) {
				t.Errorf("with %s: %v", scopes, err)
			}
		}
		t.Setenv(proc.ForgeTokenVariable, strings.Repeat("0", 40))
		err := errorOf(w.tryRights(w.connect(w.settings.Repo)))
		equal(t, fault.Is(err, fault.Setup) && strings.Contains(err.Error(), "refuses the token"), true)
	})
	t.Run("teams", func(t *testing.T) { testGiteaTeams(t, server) })
	t.Run("actions", func(t *testing.T) { testGiteaActions(newWorld(t)) })
	t.Setenv(proc.ForgeTokenVariable, must(server.NewToken(standin.Bot, "write:repository", "write:issue"))(t))
	t.Run("suite", func(t *testing.T) { runSuite(t, newWorld) })
}

// A member of a team that only reads can be assigned, and yet cannot write.
func testGiteaTeams(t *testing.T, server *realgitea.Server) {
	w := &world{T: t, settings: config.Forge{Kind: "gitea", URL: server.URL, Repo: "acme/shop"}, gitURL: func(string) string { return "" }}
	w.ok(server.Call(standin.Owner, http.MethodPost, "/orgs", realgitea.Object{"username": "acme"}, nil))
	w.ok(server.Call(standin.Owner, http.MethodPost, "/orgs/acme/repos", realgitea.Object{"name": "shop", "auto_init": true}, nil))
	addTeam := func(right string, logins ...string) {
		var team struct{ ID int }
		units := realgitea.Object{"repo.code": right, "repo.pulls": right, "repo.issues": right}
		w.ok(server.Call(standin.Owner, http.MethodPost, "/orgs/acme/teams", realgitea.Object{"name": right, "includes_all_repositories": true, "units_map": units}, &team))
		for _, login := range logins {
			w.ok(server.Call(standin.Owner, http.MethodPut, fmt.Sprintf("/teams/%d/members/%s", team.ID, login), nil, nil))
		}
	}
	try := func(as string, knowsWriters bool) {
		t.Setenv(proc.ForgeTokenVariable, must(server.NewToken(as, "write:repository", "write:issue", "read:organization", "read:user"))(t))
		c := w.connect("")
		for login, want := range map[string]bool{standin.Owner: true, standin.Mate: true, standin.Stranger: false} {
			equal(t, fmt.Sprint(login, must(c.CanWrite(t.Context(), login))(t)), fmt.Sprint(login, want))
		}
		equal(t, errorOf(w.tryRights(c)) == nil, knowsWriters)
	}
	addTeam("write", standin.Bot, standin.Mate)
	try(standin.Bot, true)
	addTeam("read", standin.Stranger)
	try(standin.Bot, false)
	try(standin.Owner, true)
}

func testGiteaActions(w *world) {
	r := w.people.(realgitea.Repository)
	w.ok(os.MkdirAll(w.clone+"/.gitea/workflows", 0o777))
	head := w.push(r.Name, "work", ".gitea/workflows/ci.yml", "on: push\njobs:\n  test:\n    runs-on: test\n    steps:\n      - run: make\n")
	w.ok(r.FailActionsJob("unused variable zebra"))
	outputFor := func(login string) string {
		w.Setenv(proc.ForgeTokenVariable, r.Tokens[login])
		c := w.connect(r.Name)
		jobs := must(c.Jobs(w.Context(), head))(w.T)
		equal(w, len(jobs) == 1 && jobs[0].State == forge.Failed, true)
		return must(c.JobOutput(w.Context(), jobs[0]))(w.T)
	}
	equal(w, outputFor(standin.Bot), "unused variable zebra")
	w.ok(r.Call(standin.Owner, http.MethodPatch, "/repos/"+r.Name, realgitea.Object{"private": true}, nil))
	equal(w, outputFor(standin.Owner), "unused variable zebra")
	equal(w, strings.HasPrefix(outputFor(standin.Bot), "Failing after"), true)
}
