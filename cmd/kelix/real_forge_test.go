//go:build real

package main

import (
	"fmt"
	"testing"

	"kelix/internal/forge"
	"kelix/internal/forge/realgitea"
	"kelix/internal/forge/standin"
	"kelix/planning"
)

// TestRealGiteaFromIssueToMerge has nothing but ticks on kelix's side, and a protected main.
func TestRealGiteaFromIssueToMerge(t *testing.T) {
	t.Parallel()
	server := realgitea.Start(t, "")
	repository, err := server.NewRepository()
	must(t, err)
	s := newScratch(t)
	s.env = append(s.env, "KELIX_FORGE_TOKEN="+server.Tokens[standin.Bot])
	s.write(".kelix/backlog.md", "# Backlog\n")
	s.write(".kelix/kelix.toml", defaultConfig+"[forge]\nkind = 'gitea'\nlabel = 'kelix'\nmerge = true\n")
	s.start(`grep -q pennies "$OUT/prompt.$KELIX_TASK" && echo pennies > total.txt || echo pounds > total.txt`)
	s.run(0, "git", "push", "-q", server.GitURL(standin.Owner, repository.Name), "main")
	must(t, repository.AwaitBranch(repository.Name, "main"))
	must(t, repository.Protect(standin.Rules{Branch: "main"}))
	s.run(0, "git", "remote", "add", "origin", server.GitURL(standin.Bot, repository.Name))

	issue, err := repository.OpenIssue(standin.Stranger, "Show the total", "Below the last row.")
	must(t, err)
	must(t, repository.Label(issue, standin.Mate, "kelix"))
	request := issue + 1
	requireText(t, s.run(0, "kelix", "loop"), fmt.Sprint("/pulls/", request))

	must(t, repository.Review(request, standin.Mate, forge.WantsChanges, "Nearly.", standin.Line{File: "total.txt", Number: 1, Text: "count in pennies"}))
	s.run(0, "kelix", "loop")
	requireText(t, s.read("../prompt.I1"), "Below the last row.", "total.txt:1")

	if !eventually(func() bool { // the server takes in a push in its own time
		must(t, repository.SetJob(request, "ci", forge.Passed, ""))
		s.run(0, "kelix", "loop")
		return s.status().Tasks[0].State == planning.Verified
	}) {
		t.Fatalf("the request is never merged:\n%s", s.run(0, "kelix", "status"))
	}
	if calls, total := s.read("../calls"), s.read("total.txt"); calls != "I1\nI1\n" || total != "pennies\n" {
		t.Errorf("agents ran for %q, and the checkout has %q", calls, total)
	}
}
