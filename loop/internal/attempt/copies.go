package attempt

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"kelix/loop/guard"
	"kelix/loop/internal/junk"
	"kelix/loop/secret"
	"kelix/loop/site"
	"kelix/markdown/lazy"
)

// Copies is what must not land of the files that [git] copy lends to the worktrees.
// Each secret has the name of its file.
type Copies struct {
	values []secret.Secret
	whole  []secret.Secret // texts that may hold a secret which cannot be picked out
}

// CopiesOf returns a function that reads the owner's files when it is first called.
func CopiesOf(worktree site.Worktree, tip string, globs []string) func() (Copies, error) {
	return sync.OnceValues(func() (copies Copies, err error) {
		reader, ok := worktree.(interface {
			ReadCopies(treeish string, globs []string, skip func(name string) bool) (map[string]string, error)
		})
		if !ok || len(globs) == 0 {
			return copies, nil
		}
		texts, err := reader.ReadCopies(tip, globs, junk.Is)
		for _, name := range slices.Sorted(maps.Keys(texts)) {
			copies.add(name, texts[name])
		}
		return copies, err
	})
}

var (
	// setting is as in .env, INI, TOML, YAML and JSON.
	setting = lazy.Regexp(`(?m)([A-Za-z_][\w.-]*)["']?[ \t]*[=:][ \t]*(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'{\[]\S*))`)
	// token is a run of the characters that keys are written in.
	token       = lazy.Regexp(`[A-Za-z0-9+]{20,}`)
	placeholder = lazy.Regexp(`your|here|example|change|replace|placeholder|dummy|fake|todo|xxx|insecure|(?:^|[^a-z])(?:dev|development|local|test)(?:[^a-z]|$)`)
	privateKey  = lazy.Regexp(`PRIVATE KEY|^[\w+/=.-]+$`)
)

func (c *Copies) add(name, text string) {
	const shortestWhole = 8
	text = strings.TrimSpace(text)
	var entries []string
	for _, m := range setting().FindAllStringSubmatch(text, -1) {
		entries = append(entries, strings.NewReplacer("-", "_", ".", "_").Replace(m[1])+"="+m[2]+m[3]+m[4])
	}
	named := secret.From(entries)
	for _, found := range named.Guarded() {
		if strings.ContainsAny(found.Value, digits) || strings.ToLower(found.Value) != found.Value || !placeholder().MatchString(found.Value) {
			c.values = append(c.values, secret.Secret{Name: name, Value: found.Value})
		}
	}
	// A key can have any name, or none. Hashes and IDs in lower case are too often public.
	hasKey := false
	for _, word := range token().FindAllString(text, mostTokens) {
		if strings.ContainsAny(word, digits) && strings.ToUpper(word) != word && (strings.ToLower(word) != word || privateKey().MatchString(text)) {
			c.values, hasKey = append(c.values, secret.Secret{Name: name, Value: word}), true
		}
	}
	isPlainSettings := len(entries) > 0 && !hasKey && named.Scrub(text) == text && !strings.Contains(text, "\x00")
	if !isPlainSettings && len(text) >= shortestWhole {
		c.whole = append(c.whole, secret.Secret{Name: name, Value: text})
	}
}

const digits, mostTokens = "0123456789", 200

// scrub masks the values in a text.
func (c Copies) scrub(text string) string {
	for _, found := range c.values {
		text = secret.Set{}.With(found.Value).Scrub(text)
	}
	return text
}

// copiedWhole finds the files whose whole text a change has put into another.
func (g Guard) copiedWhole(a *Attempt, copies Copies, file, text string) (leaks []guard.Leak) {
	for _, copied := range copies.whole {
		if !strings.Contains(text, copied.Value) {
			continue
		}
		if before, _, _ := g.Repo.File(a.candidate.Base, file); !strings.Contains(before, copied.Value) { // one that cannot be read excuses nothing
			leaks = append(leaks, guard.Leak{Path: file, CopyOf: copied.Name})
		}
	}
	return leaks
}
