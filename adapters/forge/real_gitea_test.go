//go:build real

package forge

import (
	"strings"
	"testing"

	"kelix/adapters/proc"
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
	t.Setenv(proc.ForgeTokenVariable, must(server.NewToken(standin.Bot, "write:repository", "write:issue"))(t))
	t.Run("suite", func(t *testing.T) { runSuite(t, newWorld) })
}
