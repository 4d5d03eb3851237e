package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kelix/loop/config"
	"kelix/loop/fault"
)

func TestOnlyAutoAcceptsANetworkThatIsCutInPart(t *testing.T) {
	offline := choice{mechanism: seatbelt(), cutsNetwork: true}
	if _, _, err := offline.judge(config.SandboxRequire); !fault.Is(err, fault.Setup) {
		t.Errorf("require gives %v", err)
	}
	for mode, c := range map[config.SandboxMode]choice{config.SandboxAuto: offline, config.SandboxRequire: {mechanism: seatbelt()}} {
		if found, _, err := c.judge(mode); !found || err != nil {
			t.Errorf("%s gives %t, %v", mode, found, err)
		}
	}
}

func TestSettingsLoseCredentialsAndOwnersPaths(t *testing.T) {
	for text, want := range map[string]string{
		"registry=https://r/\n//r/:_authToken=abc\n//r/:_password = abc\n_auth=abc\ncache=/home/me/c\n": "registry=https://r/",
		"//r/:_authToken=${NPM_TOKEN}\n":                                                      "//r/:_authToken=${NPM_TOKEN}",
		"[global]\nindex-url = https://me:abc@r/simple\n":                                     "[global] index-url = https://r/simple",
		"[registries.own]\nindex = \"sparse+https://r/\"\ntoken = \"abc\"\n":                  "[registries.own] index = \"sparse+https://r/\"",
		"npmRegistryServer: r\nnpmAuthToken: abc\n\"//r/:_authToken\" \"abc\"\n":              "npmRegistryServer: r",
		"GOPROXY=https://abc@r,direct\nGOMODCACHE=/big\n":                                     "GOPROXY=https://r,direct",
		"<server><id>r</id><password>\nabc\n</password></server>":                             "<server><id>r</id></server>",
		"<id>key = value</id><localRepository>/big</localRepository>":                         "<id>key = value</id>",
		"[user]\n\tname = Me\n\tsigningkey = abc\n[commit]\n\tgpgSign = true\n":               "[user] name = Me [commit]",
		"[user]\n\tname = Alicia Key Smith\n[alias]\n\tgrep-token = grep \\\n\t\tthe token\n": "[user] name = Alicia Key Smith [alias]",
		"[url \"ssh://git@r/\"]\n\tinsteadOf = https://r/\n[http]\n\textraHeader = X: abc\n":  "[url \"ssh://git@r/\"] insteadOf = https://r/ [http]",
		"[credential]\n\thelper = !f() { echo abc; }; f\n[include]\n\tpath = /home/me/more\n": "[credential] [include]",
	} {
		if got := strings.Join(strings.Fields(string(withoutOwnersParts([]byte(text)))), " "); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestDownloadsFollowTheOwnersCache(t *testing.T) {
	h, dir := host{home: t.TempDir()}, t.TempDir()
	home, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer home.Close()
	const kept, deleted, state = "cache/a/1.jar", "cache/b/1.jar", "cache/a/state.xml"
	for _, name := range []string{kept, deleted, state} {
		if path := filepath.Join(h.home, name); os.MkdirAll(filepath.Dir(path), 0o777) != nil || os.WriteFile(path, nil, 0o666) != nil {
			t.Fatal("cannot write", path)
		}
	}
	cache := downloadCache{folder: "cache", endings: []string{".jar"}}
	cache.link(h, home)
	os.RemoveAll(filepath.Join(h.home, filepath.Dir(deleted)))
	cache.link(h, home)
	for name, want := range map[string]string{kept: filepath.Join(h.home, kept), deleted: "", state: ""} {
		if got, _ := home.Readlink(name); got != want {
			t.Errorf("%s leads to %q, want %q", name, got, want)
		}
	}
}

func explainIn(printed string) string {
	p := newPolicy(madeUpHost("", "/data/set.csv", "/home/me/shop/.git/objects/f", "/home/me/.aws/config", "/run/db/socket", "/others/f", "/data/shell -> /usr/bin/sh",
		"/home/me/shop/.venv/pyvenv.cfg", "/home/me/shop/.venv/bin/python -> /usr/bin/sh"), config.Sandbox{}, madeUpPlace("/home/me/shop"))
	p.isOffline = true
	denial, _ := explain(p, "/state/p/sandbox/home", []string{"DB_PASSWORD"}, printed)
	return denial
}

func TestExplain(t *testing.T) {
	for printed, want := range map[string]string{
		"PermissionError: [Errno 13] Permission denied: '/data/set.csv'":                  "hides /data/set.csv",
		"Error: ENOENT: no such file or directory, open '/data/set.csv'":                  "hides /data/set.csv",
		"open /state/p/sandbox/home/.aws/config: no such file or directory":               "hides ~/.aws/config",
		"java.io.FileNotFoundException: /data/set.csv (Permission denied)":                "hides /data/set.csv",
		"error: failed to read `/data/set.csv`\n\nCaused by:\n  Permission denied":        "hides /data/set.csv",
		"dial unix /run/db/socket: connect: no such file or directory":                    "hides /run/db/socket",
		"mkdir: cannot create directory ‘/usr/bin/x’: Read-only file system":              "add /usr/bin to",
		"OSError: [Errno 30] Read-only file system: '/data/out.csv'":                      "writing to /data/out.csv; to allow that, add /data to",
		"PermissionError: [Errno 13] Permission denied: '/data/out.csv'":                  "writing to /data/out.csv; to allow that, add /data to",
		"/bin/sh: 1: cannot create /state/p/check/tree/shop/f: Permission denied":         "",
		"sh: 1: cd: can't cd to /data":                                                    "hides /data;",
		"Cannot connect to the daemon at unix:///run/db/socket. Is it running?":           "hides /run/db/socket;",
		"sh: 1: /home/me/shop/.venv/bin/python: not found":                                "hides ~/shop/.venv;",
		"/bin/sh: 1: /data/shell: not found":                                              "hides /data/shell;",
		"GET /data: not found\nroute /home: not found":                                    "",
		"open /others/f: permission denied\ncannot create /others/new: Permission denied": "",
		"    connect(os.environ['DB_PASSWORD'])\nAssertionError":                          "",
		"sh: cannot create /home/me/log: Permission denied":                               "writing to ~/log; to allow that, make it and add it to",
		"curl: (6) Could not resolve host: example.com":                                   "[sandbox] network",
		"KeyError: 'DB_PASSWORD'":                                                         "withholds $DB_PASSWORD",
		"GET /api/users: 404 not found\n/bin/sh: 1: tool: not found":                      "",
		"open /state/p/check/tree/shop/x: permission denied\nopen /data/no: not found":    "",
		"touch: cannot touch '/state/p/sandbox/home/a/b': No such file or directory":      "",
		"cannot create /state/p/sandbox/home/b: No such file\nread /data/set.csv: fine":   "",
	} {
		if got := explainIn(printed); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%q is explained as %q, want %q", printed, got, want)
		}
	}
}

func FuzzWhatCommandsLeave(f *testing.F) {
	f.Add("cat: '/data/../set.csv': Permission denied")
	f.Fuzz(func(t *testing.T, printed string) {
		if denial := explainIn(printed); denial != "" && !strings.Contains(denial, "[sandbox] ") {
			t.Errorf("%q names no key", denial)
		}
		if len(withoutOwnersParts([]byte(printed))) > len(printed) {
			t.Errorf("%q has grown", printed)
		}
	})
}
