package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"kelix/loop/config"
)

// madeUpHost has the files that are listed. One that ends in * is a program, and "a -> b" is a link.
func madeUpHost(path string, files ...string) host {
	all := fstest.MapFS{}
	for _, file := range append(files, "/usr/bin/sh*", "/bin -> usr/bin", "/state/p/check/tree/shop/f", "/state/p/check/tmp/f", "/state/p/sandbox/home/f", "/home/me/.ssh/key") {
		if name, target, isLink := strings.Cut(file, " -> "); isLink {
			all[name[1:]] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
		} else if name, isProgram := strings.CutSuffix(file, "*"); isProgram {
			all[name[1:]] = &fstest.MapFile{Mode: 0o755}
		} else {
			all[file[1:]] = &fstest.MapFile{Mode: 0o644}
		}
	}
	permits := func(path string, _ uint32) bool { return !contains("/others", path) }
	return host{files: all, home: "/home/me", env: map[string]string{"PATH": path}, system: []string{"/usr", "/bin"}, permits: permits}
}

func madeUpPlace(checkout string) Place {
	return Place{
		Worktree: "/state/p/check/tree/shop", Temp: "/state/p/check/tmp", Project: "/state/p/sandbox",
		Checkout: checkout, Private: []string{checkout + "/.git", "/state"}, Borrowed: []string{checkout + "/.git/objects"},
	}
}

func TestPolicy(t *testing.T) {
	const shop = "/home/me/shop"
	for _, c := range []struct {
		name, checkout, path string
		settings             config.Sandbox
		files                []string
		// These are paths, with spaces between.
		hides, reads, writes string
	}{
		{
			name: "the usual", checkout: shop, hides: "/home/me/.ssh/key /home/me/shop/.env /home/me/shop/.git/config /state/p/agent /srv /tmp",
			reads: "/usr/bin/sh /home/me/shop/.git/objects/pack", writes: "/state/p/check/tree/shop/f /state/p/check/tmp /state/p/sandbox/home",
		},
		{name: "a checkout in the system's folders", checkout: "/usr/src/app", hides: "/usr/src/app/.env", reads: "/usr/src/linux /usr/src/app/.git/objects"},
		{name: "the home folder on PATH", checkout: shop, path: "/home/me:/home:/:.:", hides: "/home/me/.ssh/key /srv"},
		{
			name: "programs beside the checkout", checkout: "/srv/shop", path: "/srv", files: []string{"/srv/tool*", "/srv/notes", "/srv/other/tool*"},
			reads: "/srv/tool", hides: "/srv/notes /srv/other/tool /srv/shop/.env",
		},
		{
			name: "another project's scripts on PATH", checkout: shop, path: "/home/me/other/bin", files: []string{"/home/me/other/bin/x*", "/home/me/other/lib/y", "/home/me/other/.git/HEAD"},
			reads: "/home/me/other/bin/x", hides: "/home/me/other/lib/y",
		},
		{
			name: "cargo's login", checkout: shop, path: "/home/me/.cargo/bin", files: []string{"/home/me/.cargo/bin/cargo*", "/home/me/.cargo/credentials.toml", "/home/me/.cargo/registry/x"},
			reads: "/home/me/.cargo/bin/cargo /home/me/.cargo/registry/x", hides: "/home/me/.cargo/credentials.toml",
		},
		{
			name: "an active venv in the checkout", checkout: shop, path: shop + "/.venv/bin",
			files: []string{shop + "/.venv/pyvenv.cfg", shop + "/.venv/bin/python -> ../../../py/bin/python", "/home/me/py/bin/python*", "/home/me/py/lib/os.py"},
			reads: shop + "/.venv/lib /home/me/py/lib/os.py", hides: shop + "/.env",
		},
		{
			name: "links that have landed", checkout: shop, path: shop + "/bin:" + shop + "/tools", settings: config.Sandbox{Read: []string{"~/shop/data"}},
			files: []string{shop + "/bin -> ../.ssh", shop + "/data -> ../.ssh", shop + "/tools/x -> ../../.ssh/key"}, hides: "/home/me/.ssh/key",
		},
		{
			name: "a link where commands can write", checkout: shop, path: "/data/bin", settings: config.Sandbox{Write: []string{"/data/out", "/data"}, Read: []string{"/data/in"}},
			files: []string{"/data/in -> ../home/me/.ssh", "/data/out -> ../home/me/.ssh", "/data/bin -> ../home/me/.ssh"}, hides: "/home/me/.ssh/key", writes: "/data/in",
		},
		{
			name: "named paths", checkout: shop, settings: config.Sandbox{Read: []string{"~/data", "/missing"}, Write: []string{"~/data/out/"}},
			files: []string{"/home/me/data -> ../../mnt/data", "/mnt/data/out/f"}, reads: "/mnt/data/set", writes: "/mnt/data/out/f", hides: "/mnt /missing",
		},
		{name: "all of the home folder", checkout: shop, settings: config.Sandbox{Read: []string{"~"}}, reads: "/home/me/.ssh/key " + shop + "/.env", writes: "/state/p/check/tmp"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := newPolicy(madeUpHost(c.path, append(c.files, c.checkout+"/.git/objects/pack")...), c.settings, madeUpPlace(c.checkout))
			for want, paths := range map[access]string{hidden: c.hides, readable: c.reads, writable: c.writes} {
				for path := range strings.FieldsSeq(paths) {
					if got := p.accessTo(path); got != want {
						t.Errorf("the access to %s is %d, want %d; the rules are %v", path, got, want, p.rules)
					}
				}
			}
		})
	}
}

func TestReadingAFolderLeavesItsCachesWritable(t *testing.T) {
	h := madeUpHost("", "/home/me/.m2/settings.xml", "/home/me/.m2/repository/a.jar", "/home/me/.npm/x", "/home/me/shop/f")
	p := newPolicy(h, config.Sandbox{Read: []string{"~/.m2"}, Write: []string{"~/.npm"}}, madeUpPlace("/home/me/shop"))
	if diff := cmp.Diff(map[string]string{".m2/settings.xml": "/home/me/.m2/settings.xml", ".npm": "/home/me/.npm"}, p.homeLinks); diff != "" {
		t.Error(diff)
	}
}

func TestSeatbeltProfile(t *testing.T) {
	h := madeUpHost("/home/me/.nvm/bin", "/home/me/.nvm/bin/node*", "/usr/src/shop/.git/objects/pack", `/data/a "b" \c/f`)
	for name, isOffline := range map[string]bool{"open": false, "offline": true} {
		p := newPolicy(h, config.Sandbox{Write: []string{`/data/a "b" \c`}}, madeUpPlace("/usr/src/shop"))
		p.isOffline = isOffline
		command := seatbelt().command(p, "/state/p/check/tree/shop", []string{"make", "test"})
		got, file := strings.Join(command, "\n")+"\n", filepath.Join("testdata", "seatbelt-"+name+".golden")
		if os.Getenv("UPDATE_GOLDEN") != "" {
			if err := os.WriteFile(file, []byte(got), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(file)
		if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
			t.Errorf("%s differs; UPDATE_GOLDEN=1 writes it: %v\n%s", file, err, diff)
		}
	}
}
