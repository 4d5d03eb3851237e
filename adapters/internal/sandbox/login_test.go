package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

// The programs wrote these logins when they renewed at a mock.
const (
	claudeBefore = `{"claudeAiOauth":{"accessToken":"a1","refreshToken":"r1","expiresAt":1,"scopes":["user:inference"],"subscriptionType":"pro"}}`
	claudeEntry  = `"claudeAiOauth":{"accessToken":"a2","refreshToken":"r2","expiresAt":1798692964978,"scopes":["user:inference","user:mcp_servers"],` +
		`"subscriptionType":"pro","rateLimitTier":"default_claude_max_5x"}`
	claudeAfter   = "{" + claudeEntry + "}"
	claudeRefused = `{"claudeAiOauth":{"accessToken":"","refreshToken":"","expiresAt":0,"scopes":["user:inference"],"subscriptionType":"pro"}}`
	claudeWithMCP = "{" + claudeEntry + `,"mcpOAuth":{"tracker|a74e":{"serverName":"tracker","serverUrl":"http://127.0.0.1/mcp","accessToken":"",` +
		`"discoveryState":{"authorizationServerUrl":"http://127.0.0.1","oauthMetadataFound":true}}}}`
	codexBefore    = `{"auth_mode":"chatgpt","tokens":{"id_token":"i1","access_token":"a1","refresh_token":"r1","account_id":"me"},"last_refresh":"2020-01-01T00:00:00Z"}`
	codexAfter     = `{"auth_mode":"chatgpt","tokens":{"id_token":"i2","access_token":"a2","refresh_token":"r2","account_id":"me"},"last_refresh":"2026-01-01T00:00:00Z"}`
	geminiBefore   = `{"access_token":"a1","expiry_date":1,"refresh_token":"r1","scope":"openid","token_type":"Bearer"}`
	geminiAfter    = `{"access_token":"a2","expiry_date":2,"refresh_token":"r1","scope":"https://www.googleapis.com/auth/cloud-platform openid","token_type":"Bearer","id_token":"i"}`
	opencodeBefore = `{"openai":{"type":"oauth","refresh":"r1","access":"a1","expires":1},"other":{"type":"api","key":"k1"}}`
	opencodeAfter  = `{"openai":{"type":"oauth","refresh":"r2","access":"a2","expires":2,"accountId":"me"},"other":{"type":"api","key":"k1"}}`
)

func isSameLogin(a, b string) bool {
	fields := parseLogin([]byte(a))
	return a == b || fields != nil && reflect.DeepEqual(fields, parseLogin([]byte(b)))
}

func TestWithRenewal(t *testing.T) {
	const before, after = `{"own":{"type":"oauth","access":"a1","url":"https://a"}}`, `{"own":{"type":"oauth","access":"a2","url":"https://a"}}`
	otherKey, otherAccount := strings.NewReplacer("k1", "k2").Replace, strings.NewReplacer("a1", "a9", "r1", "r9").Replace
	// Unless a case says otherwise, the owner's login is as recorded, and stays as it is.
	for name, c := range map[string]struct{ recorded, owners, copied, want string }{
		"claude":                       {recorded: claudeBefore, copied: claudeAfter, want: claudeAfter},
		"claude, with an MCP server":   {recorded: claudeBefore, copied: claudeWithMCP, want: claudeAfter},
		"claude, refused":              {recorded: claudeBefore, copied: claudeRefused},
		"claude, refused at the owner": {recorded: claudeBefore, owners: claudeRefused, copied: claudeAfter, want: strings.Replace(claudeAfter, "1798692964978", "0", 1)},
		"codex":                        {recorded: codexBefore, copied: codexAfter, want: codexAfter},
		"gemini":                       {recorded: geminiBefore, copied: geminiAfter, want: geminiAfter},
		"opencode":                     {recorded: opencodeBefore, copied: opencodeAfter, want: opencodeAfter},
		"the owner changed another":    {recorded: opencodeBefore, owners: otherKey(opencodeBefore), copied: opencodeAfter, want: otherKey(opencodeAfter)},
		"the owner logged in anew":     {recorded: opencodeBefore, owners: otherAccount(opencodeBefore), copied: opencodeAfter},
		"the owner logged out":         {recorded: opencodeBefore, owners: `{}`, copied: opencodeAfter},
		"the owner's is broken":        {recorded: geminiBefore, owners: `{"acc`, copied: geminiAfter},
		"no record":                    {owners: before, copied: after},
		"another kind":                 {recorded: before, copied: `{"own":{"type":"wellknown","access":"a1","key":"NODE_OPTIONS","token":"t"}}`},
		"another mode":                 {recorded: codexBefore, copied: `{"auth_mode":"apikey","OPENAI_API_KEY":"k"}`},
		"other addresses":              {recorded: before, copied: `{"own":{"access":"a2","url":"https://b","enterpriseUrl":"b","at":"https://b","all":["b"]}}`, want: after},
		"another entry":                {recorded: before, copied: `{"own":{"access":"a2"},"https://b":{"type":"wellknown"}}`, want: after},
		"a text for an entry":          {recorded: before, copied: `{"own":"text"}`},
		"no entry":                     {recorded: before, copied: `{"other":1}`},
		"half written":                 {recorded: before, copied: `{"own":{"access":"a2"`},
		"empty":                        {recorded: "old", copied: ""},
		"a bare token":                 {recorded: "old", copied: "new", want: "new"},
		"an entry for a bare token":    {recorded: "old", copied: `{"type":"wellknown"}`},
		"a bare token for an entry":    {recorded: before, copied: "new"},
	} {
		owners := cmp.Or(c.owners, c.recorded)
		if got, want := string(withRenewal([]byte(owners), []byte(c.recorded), []byte(c.copied))), cmp.Or(c.want, owners); !isSameLogin(got, want) {
			t.Errorf("%s: the owner's login is %s, want %s", name, got, want)
		}
	}
}

// syncedLogin is a login that an agent has been given.
type syncedLogin struct {
	login
	t      *testing.T
	copied string
}

func newSyncedLogin(t *testing.T, text string) syncedLogin {
	state, err := os.OpenRoot(t.TempDir())
	l := syncedLogin{login{state, "auth.json", filepath.Join(t.TempDir(), "auth.json"), filepath.Join(t.TempDir(), "record")}, t, ""}
	l.must(err)
	t.Cleanup(func() { l.must(state.Close()) })
	l.copied = filepath.Join(state.Name(), l.name)
	l.write(l.owners, text)
	l.requireAfterSync(true, text, text)
	return l
}

func (l syncedLogin) must(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

func (l syncedLogin) write(path, text string) { l.must(os.WriteFile(path, []byte(text), 0o600)) }

func (l syncedLogin) requireAfterSync(isBeforeRun bool, owners, copied string) {
	l.t.Helper()
	l.must(l.sync(isBeforeRun))
	for path, want := range map[string]string{l.owners: owners, l.copied: copied, l.record: owners} {
		if got, _ := os.ReadFile(path); !isSameLogin(string(got), want) {
			l.t.Errorf("%s holds %s, want %s", path, got, want)
		}
	}
}

func TestAnAgentKeepsItsOwnEntriesUntilTheNextRun(t *testing.T) {
	l := newSyncedLogin(t, claudeBefore)
	l.write(l.copied, claudeWithMCP)
	l.requireAfterSync(false, claudeAfter, claudeWithMCP)
	l.requireAfterSync(true, claudeAfter, claudeAfter)
}

func TestTheOwnersChangesReachARunningAgent(t *testing.T) {
	l := newSyncedLogin(t, claudeBefore)
	l.write(l.owners, claudeAfter)
	l.write(l.copied, claudeRefused)
	l.requireAfterSync(false, claudeAfter, claudeAfter)

	l.write(l.owners, claudeBefore) // another account's file, which was kept aside
	l.must(os.Chtimes(l.owners, time.Time{}, time.Now().Add(-time.Hour)))
	l.requireAfterSync(false, claudeBefore, claudeBefore)

	l.must(os.Remove(l.owners))
	l.requireAfterSync(true, "", "")
}

func TestAWorkerStartsWhileAnothersAgentWritesItsLogin(t *testing.T) {
	l := newSyncedLogin(t, opencodeBefore)
	file, err := os.Create(l.copied)
	l.must(err)
	defer file.Close()
	time.AfterFunc(30*time.Millisecond, func() { _, _ = file.WriteString(opencodeAfter) }) // the sync shows whether it failed
	l.requireAfterSync(true, opencodeAfter, opencodeAfter)
}

func TestALoginThatStaysHalfWrittenIsCopiedAnew(t *testing.T) {
	l := newSyncedLogin(t, opencodeBefore)
	l.write(l.copied, `{"openai":`)
	l.must(os.Chtimes(l.copied, time.Time{}, time.Now().Add(-time.Minute)))
	l.requireAfterSync(true, opencodeBefore, opencodeBefore)
}

func TestALoginThatCannotBeReplaced(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root can replace any file")
	}
	l := newSyncedLogin(t, claudeBefore)
	l.must(cmp.Or(os.Chmod(filepath.Dir(l.owners), 0o500), os.Chmod(l.owners, 0o400)))
	t.Cleanup(func() { l.must(os.Chmod(filepath.Dir(l.owners), 0o700)) })
	l.write(l.copied, claudeAfter)
	if err := l.sync(true); err == nil || !strings.Contains(err.Error(), "cannot be written back to "+l.owners) {
		t.Errorf("a read-only login gives %v", err)
	}
	l.must(os.Chmod(l.owners, 0o600))
	l.requireAfterSync(true, claudeAfter, claudeAfter)
}

func FuzzWithRenewal(f *testing.F) {
	f.Add(opencodeAfter)
	f.Fuzz(func(t *testing.T, copied string) {
		got := parseLogin(withRenewal([]byte(opencodeBefore), []byte(opencodeBefore), []byte(copied)))
		entry := got["openai"].entry
		if entry["type"].text != "oauth" || !entry["refresh"].hasText() || got["other"].entry == nil {
			t.Errorf("%q turns the owner's login into %v", copied, got)
		}
	})
}
