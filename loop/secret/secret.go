// Package secret keeps credentials out of what kelix writes down. Agents pass
// their environment to every command that they run, so any output may hold one.
package secret

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"kelix/markdown/lazy"
)

const (
	mask = "[redacted]"
	// Shorter values are too likely to be ordinary words.
	shortestScrubbed = 6
	shortestGuarded  = 12
)

// Secret is the value of a secret-looking environment variable.
type Secret struct{ Name, Value string }

// Set is the secrets of an environment. Its zero value scrubs only the
// well-known shapes of token.
type Set struct{ secrets []Secret }

var (
	secretName = lazy.Regexp(`(?i)(^|_)(\w*KEYS?|\w*TOKEN|\w*SECRETS?|\w*PASSW(OR)?D|\w*PASS(PHRASE)?|PWD|PAT|CREDENTIALS?|AUTH|AUTHORIZATION|COOKIE|DSN|WEBHOOK)(_|\d*$)`)
	// These say where a secret is, or something about it.
	notSecretName = lazy.Regexp(`(?i)^(OLD)?PWD$|^GIT_CONFIG_KEY_|BYPASS|ASKPASS|(AUTH|TOKEN|KEY)\w*_(URL|URI|ENDPOINT|ISSUER)$|_(FILE|PATH|DIR|SOCK|NAME|USER|USERNAME|TYPE|MODE|METHOD|PROVIDER|HELPER|ENV|HOST|DOMAIN)$`)
	urlPassword   = lazy.Regexp(`^[a-z][\w+.-]*://[^/:@\s]*:([^/@\s]+)@|(?i:;\s*(?:password|pwd)=([^;]+))`)
	filePath      = lazy.Regexp(`^~?(/[\w.-]+)+\.\w{2,5}$`)
)

// From finds the secrets among NAME=value entries.
func From(environment []string) Set {
	var set Set
	for _, entry := range environment {
		name, value, _ := strings.Cut(entry, "=")
		if m := urlPassword().FindStringSubmatch(value); m != nil {
			value = m[1] + m[2]
		} else if !secretName().MatchString(name) || notSecretName().MatchString(name) || filePath().MatchString(value) {
			continue
		}
		// Output is scrubbed by the line, so a key of several counts line by line.
		for line := range strings.Lines(value) {
			if line = strings.TrimSpace(line); len(line) >= shortestScrubbed && !strings.HasPrefix(line, "-----") {
				set.secrets = append(set.secrets, Secret{name, line})
			}
		}
	}
	slices.SortStableFunc(set.secrets, func(a, b Secret) int { return len(b.Value) - len(a.Value) })
	return set
}

// IsIn reports whether a variable looks like a secret, by its name or by its value, however short that is.
func IsIn(name, value string) bool {
	hasSecretName := secretName().MatchString(name) && !notSecretName().MatchString(name) && !filePath().MatchString(value)
	return hasSecretName || urlPassword().MatchString(value) || !strings.HasSuffix(name, "PATH") && !strings.HasPrefix(value, "/") && Set{}.Scrub(value) != value
}

// With adds values that are scrubbed but not guarded: a URL may be a secret,
// or an address that the project's code has every reason to hold.
func (s Set) With(values ...string) Set {
	s.secrets = slices.Clone(s.secrets)
	for _, value := range values {
		s.secrets = append(s.secrets, Secret{Value: value})
	}
	slices.SortStableFunc(s.secrets, func(a, b Secret) int { return len(b.Value) - len(a.Value) })
	return s
}

// Guarded returns the secrets that no candidate may add to the repository.
func (s Set) Guarded() []Secret {
	return slices.DeleteFunc(slices.Clone(s.secrets), func(secret Secret) bool { return secret.Name == "" || len(secret.Value) < shortestGuarded })
}

// Each pattern starts with fixed text, which makes searching for it fast.
var tokenPatterns = sync.OnceValue(func() (compiled []*regexp.Regexp) {
	for _, shape := range []string{
		`sk-[\w-]{20,}`, `sk_(?:live|test)_\w{16,}`, `rk_live_\w{16,}`, // Anthropic, OpenAI, Stripe
		`gh[pousr]_\w{30,}`, `github_pat_\w{30,}`, `glpat-[\w-]{20,}`, `npm_\w{36}`, `pypi-[\w-]{50,}`, `hf_[A-Za-z0-9]{30,}`,
		`AKIA[A-Z0-9]{16}`, `ASIA[A-Z0-9]{16}`, `AIza[\w-]{35}`, `ya29\.[\w-]{20,}`, // AWS, Google
		`xox[abeprs]-[\w-]{10,}`, `hooks\.slack\.com/services/[\w/]+`,
		`eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]{10,}`, `Bearer [\w.~+/=-]{20,}`,
		`-----BEGIN [A-Z ]*PRIVATE KEY-----(?:[^"]*?-----END [A-Z ]*PRIVATE KEY-----|(?:[\s\w+/=]|\\[rn])*)`,
	} {
		compiled = append(compiled, regexp.MustCompile(shape))
	}
	return compiled
})

// InsideKey reports whether a text ends in the middle of a private key, whose
// further lines could not be told from any others.
func InsideKey(text []byte) bool {
	at := bytes.LastIndex(text, []byte("PRIVATE KEY-----"))
	return at >= 0 && bytes.LastIndex(text[:at], []byte("-----BEGIN")) > bytes.LastIndex(text[:at], []byte("-----END"))
}

// Scrub masks the secrets in a text, also as JSON spells them, and whatever
// has a well-known token's shape.
func (s Set) Scrub(text string) string {
	if len(text) < shortestScrubbed {
		return text
	}
	for _, secret := range s.secrets {
		text = strings.ReplaceAll(text, secret.Value, mask)
		if strings.ContainsAny(secret.Value, "\"\\<>&\t") {
			quoted, _ := json.Marshal(secret.Value) // a string always can be
			for _, form := range []string{string(quoted), strconv.Quote(secret.Value)} {
				text = strings.ReplaceAll(text, form[1:len(form)-1], mask)
			}
		}
	}
	for _, pattern := range tokenPatterns() {
		if start, _ := pattern.LiteralPrefix(); strings.Contains(text, start) {
			text = maskPattern(text, pattern)
		}
	}
	return text
}

func maskPattern(text string, pattern *regexp.Regexp) string {
	var out strings.Builder
	done := 0
	for _, at := range pattern.FindAllStringIndex(text, -1) {
		// "task-with-a-long-name" holds no key, but "\nsk-..." in JSON does.
		if before := text[:at[0]]; endsInLetter(before) && !strings.HasSuffix(before[:len(before)-1], `\`) {
			continue
		}
		out.WriteString(text[done:at[0]] + mask)
		done = at[1]
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

func endsInLetter(text string) bool {
	return text != "" && text[len(text)-1] >= 'a' && text[len(text)-1] <= 'z' && text[len(text)-1] != 'm' // m ends a colour code
}
