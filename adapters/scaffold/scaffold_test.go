package scaffold

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"kelix/loop/config"
)

func TestDetectedChecksReachTheConfig(t *testing.T) {
	const node = `{"scripts": {"test": "vitest"}}`
	const mvnwSettings = ".mvn/wrapper/maven-wrapper.properties"
	for name, c := range map[string]struct {
		files map[string]string
		want  Checks
	}{
		"go":                   {map[string]string{"go.mod": ""}, Checks{Commands: []string{"go vet ./...", "go test ./..."}}},
		"npm":                  {map[string]string{"package.json": node, "package-lock.json": ""}, Checks{[]string{"npm test"}, []string{"npm ci"}}},
		"pnpm":                 {map[string]string{"package.json": node, "pnpm-lock.yaml": ""}, Checks{[]string{"pnpm test"}, []string{"pnpm install --frozen-lockfile"}}},
		"npm, no tests":        {map[string]string{"package.json": `{"scripts": {"test": "echo no test specified"}}`}, Checks{}},
		"python, rust":         {map[string]string{"pyproject.toml": "", "Cargo.toml": ""}, Checks{Commands: []string{"cargo test", "python3 -m pytest"}}},
		"maven":                {map[string]string{"pom.xml": ""}, Checks{Commands: []string{"mvn test"}}},
		"mvnw":                 {map[string]string{"pom.xml": "", "mvnw": "#!/bin/sh", mvnwSettings: ""}, Checks{Commands: []string{"./mvnw test"}}},
		"mvnw, not executable": {map[string]string{"pom.xml": "", "mvnw": "", mvnwSettings: ""}, Checks{Commands: []string{"sh mvnw test"}}},
		"mvnw, no settings":    {map[string]string{"pom.xml": "", "mvnw": "#!/bin/sh"}, Checks{Commands: []string{"mvn test"}}},
		"make":                 {map[string]string{"Makefile": "all:\ncheck: all\n", "go.mod": ""}, Checks{Commands: []string{"make check"}}},
		"make, no tests":       {map[string]string{"Makefile": "test := 1\n.PHONY: test\npretest:\n"}, Checks{}},
	} {
		dir := t.TempDir()
		for file, text := range c.files {
			mode := os.FileMode(0o666)
			if strings.HasPrefix(text, "#!") {
				mode = 0o777
			}
			_ = os.MkdirAll(filepath.Dir(filepath.Join(dir, file)), 0o777)
			if err := os.WriteFile(filepath.Join(dir, file), []byte(text), mode); err != nil {
				t.Fatal(err)
			}
		}
		created, err := Write(dir, Settings{Checks: Detect(dir)})
		if err != nil {
			t.Fatal(err)
		}
		text, _ := os.ReadFile(filepath.Join(dir, created[0]))
		written := config.Parse(created[0], string(text))
		if diff := cmp.Diff(c.want, Checks{written.Verify.Commands, written.Verify.Setup}, cmpopts.EquateEmpty()); diff != "" || len(written.Problems) > 0 {
			t.Errorf("%s: %v (-want +got):\n%s", name, written.Problems, diff)
		}
	}
}
