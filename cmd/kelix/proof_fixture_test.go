package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// A shell project has real source and tests, and its checks take milliseconds. Each file in src defines a
// function of n, and each file in tests is one test, which is skipped if it exits with 77.
const (
	// shellCheck notes each run in $OUT/runs, and writes JUnit XML where git ignores it.
	shellCheck = `echo "$PWD" >> "$OUT/runs"
[ ! -e prepare.sh ] || . ./prepare.sh
failed=0 cases=
for test in tests/*.sh; do
	[ -e "$test" ] && ! grep -qsx "$test" deselected || continue
	output=$(exec 2>&1; for file in src/*.sh; do . "./$file"; done; . "./$test")
	case $? in
	0) result= ;;
	77) result='<skipped/>' ;;
	*) failed=1 result="<failure>$output</failure>"; echo "$test: $output" ;;
	esac
	cases="$cases<testcase name=\"$test\" file=\"$test\">$result</testcase>"
done
echo "<testsuite>$cases</testsuite>" > results.xml
exit $failed
`
	startShellProject = `define same n; expect same 1 1; echo results.xml >> .gitignore`
)

// shellEditors are programs with which agents and owners write such a project.
var shellEditors = map[string]string{
	// define NAME EXPRESSION writes a function.
	"define": `mkdir -p src; printf '%s() {\n\tn=$1\n\techo $((%s))\n}\n' "$1" "$2" > "src/$1.sh"`,
	// expect NAME N RESULT [TEST] writes a test of one.
	"expect": `mkdir -p tests; printf 'got=$(%s %s)\n[ "$got" = %s ] || { echo "got $got, want %s"; exit 1; }\n' "$1" "$2" "$3" "$3" > "tests/${4:-$1}.sh"`,
}

func installShellEditors(tb testing.TB, out string) {
	for name, script := range shellEditors {
		must(tb, os.WriteFile(filepath.Join(out, "bin", name), []byte("#!/bin/sh\n"+script+"\n"), 0o777))
	}
}

// shellproject LEVEL [named] commits a shell project in the current folder, with proof at that level.
// Its tests are known by name only if that is asked for.
func shellProject(ts *testscript.TestScript, _ bool, args []string) {
	installShellEditors(ts.Value(storyTest{}).(testing.TB), ts.Getenv("OUT"))
	settings := "[proof]\nlevel = '" + args[0] + "'\n"
	if len(args) > 1 {
		settings += "results = ['results.xml']\n"
	}
	ts.Check(os.WriteFile(ts.MkAbs("check.sh"), []byte(shellCheck), 0o666))
	ts.Check(ts.Exec("sh", "-ec", startShellProject+`; printf %s "$1" >> .kelix/kelix.toml; git add -A; git commit -qm project`, "sh", settings))
}

// usego gives the story the Go toolchain.
func useGo(ts *testscript.TestScript, _ bool, _ []string) {
	for name, value := range installGo(ts.Value(storyTest{}).(testing.TB), ts.Getenv("OUT")) {
		ts.Setenv(name, value)
	}
}

// installGo puts go on a sandbox's PATH. It returns the variables that share this
// machine's build cache, without which each test would compile the standard library.
func installGo(tb testing.TB, out string) map[string]string {
	printed, err := exec.Command("go", "env", "-json", "GOROOT", "GOCACHE", "GOFLAGS").Output()
	must(tb, err)
	env := map[string]string{"CGO_ENABLED": "0", "GOTOOLCHAIN": "local", "GOPROXY": "off"}
	must(tb, json.Unmarshal(printed, &env))
	must(tb, os.Symlink(filepath.Join(env["GOROOT"], "bin", "go"), filepath.Join(out, "bin", "go")))
	// In a new home folder, go would start a process for telemetry that outlives the test.
	quiet := exec.Command("go", "telemetry", "off")
	quiet.Env = []string{"HOME=" + out + "/home", "GOTOOLCHAIN=local"}
	quiet.Dir = out
	must(tb, quiet.Run())
	return env
}
