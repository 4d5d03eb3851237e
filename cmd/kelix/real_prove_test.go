//go:build real

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"kelix/planning"
)

// TestRealProve takes changes through all three questions with each real runner. An archive in testdata/proving is a
// project, whose comment is its check. Each file under cases/ is a script that changes the project. Its first
// line has the grade, then after a bar some words of the tests or of the reason, and after another the changed tests.
func TestRealProve(t *testing.T) {
	archives, err := filepath.Glob("testdata/proving/*.txtar")
	must(t, err)
	for _, file := range archives {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(file)
			must(t, err)
			s, check := withRealRunners(t), strings.TrimSpace(string(archive.Comment))
			var cases []txtar.File
			for _, file := range archive.Files {
				if name, isCase := strings.CutPrefix(file.Name, "cases/"); isCase {
					cases = append(cases, txtar.File{Name: name, Data: file.Data})
				} else {
					s.write(file.Name, string(file.Data))
				}
			}
			s.run(0, "sh", "-c", "[ ! -e prepare.sh ] || sh prepare.sh; "+initScript)
			for _, c := range cases {
				t.Run(c.Name, func(t *testing.T) { scratch{t, s.dir, s.out, s.env}.expectProof(check, string(c.Data)) })
			}
		})
	}
}

func withRealRunners(t *testing.T) scratch {
	s, installed := newScratch(t, "node", "npm", "java"), os.Getenv("KELIX_REAL")
	path := []string{s.out + "/bin"}
	for _, folder := range []string{"python/bin", "rust/bin", "maven/bin", "node_modules/.bin"} {
		path = append(path, filepath.Join(installed, folder))
	}
	if root, err := exec.Command("rustc", "--print", "sysroot").Output(); err == nil { // rustup's proxies look for it under HOME
		path = append(path, strings.TrimSpace(string(root))+"/bin")
	}
	s.env = append(s.env, "PATH="+strings.Join(append(path, "/usr/bin", "/bin"), ":"), "KELIX_REAL="+installed, "CARGO_NET_OFFLINE=true",
		"MAVEN_OPTS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Duser.home="+s.out+"/home")
	for name, value := range installGo(t, s.out) {
		s.env = append(s.env, name+"="+value)
	}
	return s
}

func (s scratch) expectProof(check, script string) {
	expected, _, _ := strings.Cut(strings.TrimPrefix(script, "# "), "\n")
	want := strings.Split(expected+" |  | ", " | ")
	s.run(0, "sh", "-ec", "git switch -qf --detach main\n"+script+"\ngit add -A; git commit -qm change")
	printed, _ := s.command("kelix", "prove", "--check", check, "--json").Output() // the grade says more than the status
	var got planning.Proof
	if err := json.Unmarshal(printed, &got); err != nil {
		s.tb.Fatalf("%v: %s", err, s.run(0, "kelix", "prove", "--check", check))
	}
	if string(got.Grade) != want[0] || !strings.Contains(got.String(), want[1]) || strings.Join(got.ChangedTests, ", ") != want[2] {
		s.tb.Errorf("want %s, got %s", expected, printed)
	}
}
