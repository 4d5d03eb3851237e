//go:build real

package main

import (
	"debug/elf"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"
)

// TestRealPackages builds this machine's packages, and uses them far from the source.
func TestRealPackages(t *testing.T) {
	var asked atomic.Int32
	feed := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		fmt.Fprint(w, `{"tag_name": "v1.3.0"}`)
	}))
	defer feed.Close()
	dist := t.TempDir()
	build := exec.Command("make", "-C", "../..", "dist", "DIST="+dist, "TARGETS=linux_"+runtime.GOARCH, "VERSION=1.2.3", "RELEASE_FEED="+feed.URL)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	name := "kelix_1.2.3_linux_" + runtime.GOARCH
	for kind, c := range map[string]struct {
		tool, unpack, program, manual string
		completions                   map[string]string
	}{
		"archive": {"tar", "tar xzf " + dist + "/" + name + ".tar.gz", name + "/kelix", name + "/man/kelix.1", map[string]string{
			"bash": name + "/completions/kelix.bash", "zsh": name + "/completions/kelix.zsh", "fish": name + "/completions/kelix.fish",
		}},
		"deb": {"dpkg-deb", "dpkg-deb -x " + dist + "/" + name + ".deb .", "usr/bin/kelix", "usr/share/man/man1/kelix.1", map[string]string{
			"bash": "usr/share/bash-completion/completions/kelix", "zsh": "usr/share/zsh/vendor-completions/_kelix", "fish": "usr/share/fish/vendor_completions.d/kelix.fish",
		}},
	} {
		t.Run(kind, func(t *testing.T) {
			if _, err := exec.LookPath(c.tool); err != nil {
				t.Skip(err)
			}
			s := newScratch(t, "tar", "gzip", "dpkg-deb", "sha256sum")
			s.write("../agent.sh", workingAgent)
			s.write("Makefile", "test:\n\ttrue\n")
			requireText(t, s.run(0, "sh", "-ec", `cd "$1"; sha256sum -c checksums.txt; cd "$OUT"; `+c.unpack, "sh", dist), name+".tar.gz: OK", name+".deb: OK")
			must(t, os.Remove(s.out+"/bin/kelix"))
			must(t, os.Symlink(filepath.Join(s.out, c.program), s.out+"/bin/kelix"))
			program, err := elf.Open(s.out + "/bin/kelix")
			must(t, err)
			defer func() { must(t, program.Close()) }()
			if program.Section(".interp") != nil {
				t.Error("the program is not static")
			}
			before := asked.Load()
			s.run(0, "sh", "-ec", initScript+`
				kelix init; kelix config set agent.command "sh $OUT/agent.sh"; kelix config set agent.adapter cmd
				kelix config set verify.commands '["test -s T1.txt"]'; kelix config set review.level L0
				kelix add 'write a file'; kelix loop`)
			if task := s.status().Tasks[0]; task.State != "verified" || asked.Load() != before {
				t.Errorf("the task is %s, and the feed was asked %d times", task.State, asked.Load()-before)
			}
			for range 2 {
				requireText(t, s.run(0, "kelix", "version", "--check"), "kelix version 1.2.3", "a newer release: v1.3.0")
			}
			if asked.Load() != before+1 {
				t.Errorf("the feed was asked %d times", asked.Load()-before)
			}
			requireText(t, s.read("../"+c.manual), ".TH kelix 1", "--max-iterations")
			for shell, script := range c.completions {
				t.Run(shell, func(t *testing.T) { tryCompletion(t, shell, filepath.Join(s.out, script)) })
			}
		})
	}
}
