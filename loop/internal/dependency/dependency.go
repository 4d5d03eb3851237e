// Package dependency reads from the manifests of common tools which packages a project asks for.
package dependency

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/mod/modfile"

	"kelix/markdown/lazy"
)

// manifests has a reader for each kind of file. A reader finds nothing in a file that its tool would refuse.
var manifests = map[string]func(text string) []string{
	"go.mod":                         inGoMod,
	"{package,composer}.json":        inJSON,
	"{Cargo.toml,Pipfile}":           inTOML,
	"pyproject.toml":                 inTOML,
	"*requirements*.{txt,in}":        inRequirements,
	"requirements/*.{txt,in}":        inRequirements,
	"setup.{py,cfg}":                 inSetuptools,
	"pom.xml":                        matches(`(?s)<(?:dependency|plugin)>.*?<artifactId>\s*([^<\s]+)`),
	"build.gradle{,.kts}":            matches(`(?m)^\s*\w*(?:[iI]mplementation|[aA]pi|Only|Processor|classpath)\b[^"'\n]*["']([\w.-]+:[\w.-]+)`),
	"{Gemfile,*.gemspec}":            matches(`(?m)^\s*(?:gem|\w+\.add_\w*dependency)[\s(]+["']([^"']+)`),
	"*.{csproj,fsproj,vbproj,props}": matches(`<PackageReference\s[^>]*?Include="([^"]+)`),
}

func readerOf(file string) func(string) []string {
	for glob, read := range manifests {
		if doublestar.MatchUnvalidated("**/"+glob, file) && !slices.ContainsFunc(strings.Split(path.Dir(file), "/"), isForeign) {
			return read
		}
	}
	return nil
}

func isForeign(folder string) bool {
	return slices.Contains([]string{"testdata", "fixtures", "node_modules", "vendor"}, folder)
}

// IsManifest reports whether Added can read the file.
func IsManifest(file string) bool { return readerOf(file) != nil }

// Added returns the packages that a manifest has after a change, and did not have before it.
func Added(file, before, after string) []string {
	read := readerOf(file)
	if read == nil {
		return nil
	}
	had := read(before)
	added := slices.DeleteFunc(read(after), func(name string) bool { return slices.Contains(had, name) })
	slices.Sort(added)
	return slices.Compact(added)
}

func matches(pattern string) func(string) []string {
	compiled := lazy.Regexp(pattern)
	return func(text string) (names []string) {
		for _, match := range compiled().FindAllStringSubmatch(text, -1) {
			names = append(names, match[1])
		}
		return names
	}
}

func inGoMod(text string) (names []string) {
	file, err := modfile.ParseLax("go.mod", []byte(text), nil)
	if err != nil {
		return nil
	}
	for _, required := range file.Require {
		names = append(names, required.Mod.Path)
	}
	return names
}

func inJSON(text string) (names []string) {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal([]byte(text), &fields) // none are left if it is no object
	for _, key := range []string{"dependencies", "devDependencies", "peerDependencies", "optionalDependencies", "require", "require-dev"} {
		var packages map[string]json.RawMessage
		if json.Unmarshal(fields[key], &packages) == nil {
			names = slices.AppendSeq(names, maps.Keys(packages))
		}
	}
	return names
}

var listsPackages = lazy.Regexp(`^(?:(?:dev-|build-|optional-)?dependencies|dependency-groups|(?:dev-)?packages|requires)$`)

// inTOML reads tables of packages, as Cargo's and Poetry's, and lists of Python's requirements, also in groups.
func inTOML(text string) (names []string) {
	var document map[string]toml.Primitive
	meta, err := toml.Decode(text, &document)
	if err != nil {
		return nil
	}
	var visit func(table map[string]toml.Primitive, isTop, hasPackages bool)
	visit = func(table map[string]toml.Primitive, isTop, hasPackages bool) {
		for key, value := range table {
			// At the top, "requires" is for a version of Python. Below it, "packages" are the project's own.
			isList := listsPackages().MatchString(key) && (isTop || key != "packages") && (!isTop || key != "requires")
			var list []string
			var inner map[string]toml.Primitive
			switch {
			case (isList || hasPackages) && meta.PrimitiveDecode(value, &list) == nil:
				names = append(names, inRequirements(strings.Join(list, "\n"))...)
			case hasPackages:
				names = append(names, key)
			case meta.PrimitiveDecode(value, &inner) == nil:
				visit(inner, false, isList)
			}
		}
	}
	visit(document, true, false)
	return names
}

var requirementLines = matches(`(?m)^[ \t]*(?:-e[ \t]+)?(\w+(?:\+\w+)?://[^\s@#]+|[A-Za-z0-9][\w.-]*)`)

// inRequirements gives each name in the one spelling that Python's tools compare.
func inRequirements(text string) []string {
	names := requirementLines(text)
	for i, name := range names {
		if !strings.Contains(name, "://") {
			names[i] = strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(name))
		}
	}
	return names
}

var (
	pythonLists = matches(`(?s)(?:install_requires|tests_require|setup_requires)\s*=\s*[\[(]((?:"[^"]*"|'[^']*'|[^\])"'])*)`)
	iniLists    = matches(`(?m)^(?:install_requires|tests_require|setup_requires)[ \t]*=(.*(?:\n[ \t]+.*)*)`)
	quoted      = matches(`(?:^|[\s,])["']([^"']+)`)
)

func inSetuptools(text string) []string {
	return inRequirements(strings.Join(append(quoted(strings.Join(pythonLists(text), "\n")), iniLists(text)...), "\n"))
}
