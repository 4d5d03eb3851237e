package dependency

import (
	"strings"
	"testing"
)

var changes = []struct{ file, before, after, want string }{
	{"go.mod", "module m\nrequire a.io/a v1.0.0\n", "module m\nrequire (\n\ta.io/a v1.2.0\n\tb.io/b v0.1.0\n)\n", "b.io/b"},
	{"web/package.json", `{"dependencies": {"a": "1"}}`, `{"scripts": {"x": "y"}, "devDependencies": {"a": "2", "@b/c": "1"}}`, "@b/c"},
	{"Cargo.toml", "[dependencies]\na = '1'\n", "[package]\nname = 'm'\n[dependencies]\na = {version = '1', features = ['f']}\nb = '1'\n[target.unix.dev-dependencies.c]\nversion = '1'\n", "b c"},
	{"pyproject.toml", "[project]\ndependencies = ['Foo_bar']\n", "[project]\ndependencies = ['foo-bar>=2', 'b[x]']\n[project.optional-dependencies]\ndev = ['c']\n[tool.setuptools]\npackages = ['own']\n[tool.poetry.group.x.dependencies]\nd = '*'\n", "b c d"},
	{"Pipfile", "", "[packages]\na = '*'\n[requires]\npython_version = '3'\n", "a"},
	{"requirements/dev.txt", "a==1\n", "# note\n-r base.txt\na==2\nb ; python_version > '3'\n", "b"},
	{"setup.py", "setup(install_requires=['a'])", "setup(name='m', install_requires=['a', \"b[x]>1\"], packages=['own'])", "b"},
	{"setup.cfg", "", "[options]\ninstall_requires =\n  a\n  b>1\nzip_safe = no\n", "a b"},
	{"pom.xml", "", "<artifactId>own</artifactId><dependency><groupId>g</groupId><artifactId>a</artifactId></dependency>", "a"},
	{"app/build.gradle.kts", "", "dependencies {\n  testImplementation(\"g:a:1\")\n}\n", "g:a"},
	{"Gemfile", "gem 'a'\n", "gem 'a'\n# gem 'c'\ngem \"b\", '1'\n", "b"},
	{"m.csproj", "", `<PackageReference Include="A" Version="1" />`, "A"},
	{"testdata/package.json", "", `{"dependencies": {"a": "1"}}`, ""},
	{"package.json", "", `{"dependencies": `, ""},
}

func TestAdded(t *testing.T) {
	for _, c := range changes {
		if got := strings.Join(Added(c.file, c.before, c.after), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.file, got, c.want)
		}
	}
}

func FuzzAdded(f *testing.F) {
	for _, c := range changes {
		f.Add(c.file, c.after)
	}
	f.Fuzz(func(t *testing.T, file, text string) {
		if added := Added(file, text, text); len(added) > 0 {
			t.Errorf("no change adds %q", added)
		}
	})
}
