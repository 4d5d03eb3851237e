package preflight

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"kelix/loop/site"
	"kelix/markdown/lazy"
)

const (
	installHint    = `have the set-up install it, as with: kelix config set verify.setup '["npm ci"]'`
	virtualenvHint = "activate your virtualenv before kelix runs, or have [verify] setup install the packages"
)

var (
	noPackage = lazy.Regexp(`(?m)No module named '?(\w[\w.]*)|Cannot find (?:module|package) '([@\w][\w./@-]*)'|(\w[\w.-]*): (?:command )?not found$|env: .(\w[\w.-]*).: No such|` +
		`make(?:\[\d+\])?: (\w[\w.-]*): (?:No such file|Command not found)`)
	// noTool is how a program that starts another says that it cannot, with an exit status that does not.
	noTool = lazy.Regexp(`(?m)(?:^|\s)(\w[\w.-]*): (?:No such file or directory|(?:[Cc]ommand )?not found)\n.*\*\*\*.* Error 127$|` +
		`python[\d.]*: No module named (pytest|mypy|ruff|flake8|pylint|black|coverage|tox|nox)$|error: no such (?:sub)?command: .(\w[\w-]*)`)
)

// installedPackage looks for a program or a package that the owner has installed, or that the project counts on.
func (s search) installedPackage() lack {
	var declared lack
	for _, match := range noPackage().FindAllStringSubmatch(s.output, mostClues) {
		name := strings.Join(match[1:], "")
		if found := s.packageInCheckout(name); found.what != "" {
			return found
		}
		declared = cmp.Or(declared, s.dependency(match[1], match[2]))
	}
	if match := noTool().FindStringSubmatch(s.output); match != nil {
		if module := match[2]; module != "" {
			return lack{"the package " + module, virtualenvHint}
		}
		return lack{"the program " + match[1] + match[3], site.PathHint}
	}
	return declared
}

func (s search) packageInCheckout(name string) lack {
	module, _, _ := strings.Cut(name, ".")
	for _, marker := range s.anywhere("*/pyvenv.cfg") {
		env := path.Dir(marker)
		packages := env + "/lib/python*/site-packages/"
		if len(s.glob(env+"/bin/"+name, packages+module, packages+module+".py")) > 0 && !s.isInCopy(env) {
			return lack{name + " from your virtualenv " + env, virtualenvHint}
		}
	}
	installed := slices.Concat(s.anywhere("node_modules/.bin/"+name), s.anywhere("node_modules/"+name+"/package.json"))
	if len(installed) > 0 && !slices.ContainsFunc(installed, s.isInCopy) {
		return lack{name + " from your node_modules", installHint}
	}
	return lack{}
}

// dependency finds a Python module or a Node package among those that the project declares. Without a
// set-up, no work of an agent's would bring it into the copy.
func (s search) dependency(python, node string) lack {
	declares := func(pattern string, files ...string) bool {
		return len(s.view.Config.Verify.Setup) == 0 && regexp.MustCompile(pattern).MatchString(s.committed(files...))
	}
	module, _, _ := strings.Cut(python, ".")
	name := strings.ReplaceAll(module, "_", "[_-]")
	switch {
	case module != "" && (declares(`(?im)^`+name+`\s*(?:[\[<>=~;]|$)`, s.glob("requirements*.txt")...) || declares(`(?i)"`+name+`(?:\[.*\])? ?[<>=~]`, "pyproject.toml")):
		return lack{"the package " + module, virtualenvHint}
	case module != "" && module == python && len(s.view.Config.Verify.Setup) == 0 && s.isInCopy("src/"+module+"/__init__.py"):
		return lack{"an install of src/" + module, "start the check with PYTHONPATH=src, or have [verify] setup install the project"}
	case node != "" && declares(`"`+regexp.QuoteMeta(node)+`"\s*:\s*"[~^\d]`, "package.json"):
		return lack{"the package " + node, installHint}
	}
	return lack{}
}
