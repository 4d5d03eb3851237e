package shell

import (
	"strings"
	"testing"
)

func TestScripts(t *testing.T) {
	for command, want := range map[string]string{
		"./check.sh data.txt":                            "check.sh",
		"bash -euo pipefail 'ci/my check.sh'":            "ci/my check.sh",
		"A=1 env B=2 timeout 5m python3 t.py":            "t.py",
		"cd web && node test.js; ../x":                   "web/test.js,x",
		"(cd a; ./x) && ./y":                             "a/x,y",
		`sh -ec '. ./env.sh; "$PWD/bin/t"'`:              "env.sh,bin/t",
		"uv run python -W error scripts/t.py":            "scripts/t.py",
		"go test ./... | /usr/bin/tee log":               "",
		"python3 -m pytest tests/test_a.py":              "",
		`sh "$SCRIPT"; $VENV/pytest; sh ../out; sh /out`: "../out",
		"sh < t.sh; sort < data":                         "t.sh",
		"sh 'unclosed":                                   "",
	} {
		if got := strings.Join(Scripts(command), ","); got != want {
			t.Errorf("%s runs %q, want %q", command, got, want)
		}
	}
}
