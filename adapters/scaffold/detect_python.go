package scaffold

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"kelix/markdown/lazy"
)

type pyproject struct {
	toml.MetaData `toml:"-"`
	Project       struct {
		Extras requirementSets `toml:"optional-dependencies"`
	}
	Groups requirementSets `toml:"dependency-groups"`
}

// requirementSets are extras or dependency groups, by their names.
type requirementSets map[string]requirements

type requirements []string

// UnmarshalTOML takes a group's inclusions of other groups as text too, and they match no package.
func (r *requirements) UnmarshalTOML(value any) error {
	list, _ := value.([]any) // anything else gives no clue
	for _, item := range list {
		*r = append(*r, fmt.Sprint(item))
	}
	return nil
}

var packageName = lazy.Regexp(`^[\w.-]*`)

// with returns the first set that has a package, or "".
func (s requirementSets) with(name string) string {
	for _, set := range slices.Sorted(maps.Keys(s)) {
		if packageName().FindString(set) == set && slices.ContainsFunc(s[set], func(r string) bool { return strings.EqualFold(packageName().FindString(r), name) }) {
			return set
		}
	}
	return ""
}

func detectPython(p project) Checks {
	var manifest pyproject
	manifest.MetaData, _ = toml.Decode(p.Text("pyproject.toml"), &manifest) // what cannot be read gives no clue
	switch {
	case p.has("uv.lock") || !p.has("poetry.lock") && manifest.IsDefined("tool", "uv"):
		setup := "uv sync"
		if manifest.IsDefined("tool", "uv", "workspace") {
			setup += " --all-packages"
		}
		return manifest.checks(p, "uv", setup, "--extra", "--group")
	case p.has("poetry.lock") || manifest.IsDefined("tool", "poetry"):
		return manifest.checks(p, "poetry", "poetry install", "--extras", "--with")
	case isDjango(p):
		return Checks{Commands: []string{"python3 manage.py test"}}
	case p.has("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "requirements*.txt", "test_*.py", "test*/test_*.py"):
		if p.has("src/*/*.py") {
			// Otherwise an editable install would have the owner's checkout tested.
			return Checks{Commands: []string{"PYTHONPATH=src python3 -m pytest"}}
		}
		return Checks{Commands: []string{"python3 -m pytest"}}
	}
	return Checks{}
}

func isDjango(p project) bool { return p.has("manage.py") && !p.has("pytest.ini", "conftest.py") }

// checks has a tool run the tests, and each linter that the project both configures and installs.
func (m pyproject) checks(p project, tool, setup, extraFlag, groupFlag string) (checks Checks) {
	isInstalled := func(name string) bool {
		return strings.Contains(p.Text(tool+".lock"), "\nname = \""+name+"\"") || m.Groups.with(name)+m.Project.Extras.with(name) != ""
	}
	var commands []string
	if isInstalled("ruff") && (m.IsDefined("tool", "ruff") || p.has("ruff.toml", ".ruff.toml")) {
		commands = append(commands, "ruff check --no-fix .")
	}
	if isInstalled("mypy") && (m.IsDefined("tool", "mypy", "files") || m.IsDefined("tool", "mypy", "packages")) { // else what to check is a guess
		commands = append(commands, "mypy")
	}
	if isDjango(p) && !isInstalled("pytest") {
		commands = append(commands, "python manage.py test")
	} else {
		commands = append(commands, "pytest")
	}
	for _, command := range commands {
		checks.Commands = append(checks.Commands, tool+" run "+command)
		flag := ""
		switch name, _, _ := strings.Cut(command, " "); {
		case m.Groups.with(name) == "dev": // which is installed anyway
		case m.Groups.with(name) != "":
			flag = " " + groupFlag + " " + m.Groups.with(name)
		case m.Project.Extras.with(name) != "":
			flag = " " + extraFlag + " " + m.Project.Extras.with(name)
		}
		if !strings.Contains(setup+" ", flag+" ") {
			setup += flag
		}
	}
	checks.Setup = []string{setup}
	return checks
}
