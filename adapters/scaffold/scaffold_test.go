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
		"rust workspace":       {map[string]string{"Cargo.toml": "[package]\n[workspace.package]\nedition = '2021'"}, Checks{Commands: []string{"cargo test --workspace"}}},
		"go.work":              {map[string]string{"go.work": "use (\n.\n./a // b\n../c\n)\nuse \"d e\""}, Checks{Commands: []string{"go vet ./... ./a/... './d e/...'", "go test ./... ./a/... './d e/...'"}}},
		"go.work, ignored":     {map[string]string{"go.work": "use ./a", "go.mod": "", ".gitignore": "go.work\n"}, Checks{Commands: []string{"go vet ./...", "go test ./..."}}},
		"gradle":               {map[string]string{"settings.gradle.kts": ""}, Checks{Commands: []string{"gradle test --no-daemon"}}},
		"gradlew":              {map[string]string{"build.gradle": "", "gradlew": "#!/bin/sh", "gradle/wrapper/gradle-wrapper.jar": ""}, Checks{Commands: []string{"./gradlew test --no-daemon"}}},
		"npm, lint":            {map[string]string{"package.json": `{"scripts": {"test": "x", "lint": "x --fix", "lint:check": "x", "type-check": "x"}}`}, Checks{Commands: []string{"npm run lint:check", "npm run type-check", "npm test"}}},
		"npm, lint in test":    {map[string]string{"package.json": `{"scripts": {"pretest": "npm run lint", "test": "x", "lint": "x"}}`}, Checks{Commands: []string{"npm test"}}},
		"pnpm workspace": {
			map[string]string{"pnpm-workspace.yaml": "", "pnpm-lock.yaml": "", "package.json": `{"scripts": {"lint": "x"}}`, "apps/a/package.json": node, "node_modules/b/package.json": `{"scripts": {"tsc": "x"}}`},
			Checks{[]string{"pnpm run lint", "pnpm -r --if-present run test"}, []string{"pnpm install --frozen-lockfile"}},
		},
		"uv workspace": {
			map[string]string{"pyproject.toml": "[project.optional-dependencies]\ntest = ['pytest>=8']\n[dependency-groups]\nlint = ['ruff', {include-group = 'x'}]\n[tool.uv.workspace]\n[tool.ruff.lint]"},
			Checks{[]string{"uv run ruff check --no-fix .", "uv run pytest"}, []string{"uv sync --all-packages --group lint --extra test"}},
		},
		"poetry":         {map[string]string{"pyproject.toml": "[tool.poetry]\n[tool.ruff]"}, Checks{[]string{"poetry run pytest"}, []string{"poetry install"}}},
		"make, lint":     {map[string]string{"Makefile": "test:\nlint:\ntypecheck:\n"}, Checks{Commands: []string{"make lint", "make typecheck", "make test"}}},
		"make":           {map[string]string{"Makefile": "all:\ncheck: all\n", "go.mod": ""}, Checks{Commands: []string{"make check"}}},
		"make, no tests": {map[string]string{"Makefile": "test := 1\n.PHONY: test\npretest:\n"}, Checks{}},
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
