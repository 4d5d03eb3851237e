package testrunner

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kelix/markdown/lazy"
)

var (
	// rustToken also matches comments, strings and characters, so that nothing inside them counts.
	rustToken = lazy.Regexp(`(?s)//[^\n]*|/\*.*?\*/|\bb?r###".*?"###|\bb?r##".*?"##|\bb?r#".*?"#|\bb?r".*?"|"(?:\\.|[^"\\])*"|'(?:\\.[^']*|[^'\\])'|[{}]|` +
		`#\[path\s*=\s*"(?P<path>[^"]*)"|\bmod\s+(?P<module>(?:r#)?[\pL\w]+)\s*[;{]|\bfn\s+(?P<function>(?:r#)?[\pL\w]+)`)
	rustExample = lazy.Regexp("```|~~~|//[/!](?: {5}|\\s*\t)")
)

// rustCrate tells where the items of a crate are written. A module's path ends in "::", and the root's is "".
type rustCrate struct {
	modules   map[string]string // the file of each
	functions map[string]bool
}

func readRustCrate(root string) rustCrate {
	crate := rustCrate{modules: map[string]string{}, functions: map[string]bool{}}
	crate.readFile("", root, filepath.Dir(root), nil)
	return crate
}

// readFile adds a module whose own modules are in a folder. The files that led to it must not come again.
func (c rustCrate) readFile(module, file, folder string, parents []string) (exists bool) {
	source, err := os.ReadFile(file)
	if err == nil && !slices.Contains(parents, file) {
		c.addSource(module, file, folder, string(source), append(parents, file))
	}
	return err == nil
}

func (c rustCrate) addSource(module, file, folder, source string, parents []string) {
	type scope struct{ module, folder string }
	c.modules[module] = file
	scopes, path := []scope{{module, folder}}, ""
	for _, match := range rustToken().FindAllStringSubmatch(source, -1) {
		here, name := scopes[len(scopes)-1], match[2]
		inner := scope{here.module + name + "::", filepath.Join(here.folder, cmp.Or(path, strings.TrimPrefix(name, "r#")))}
		switch {
		case match[0] == "{":
			scopes = append(scopes, here)
		case match[0] == "}" && len(scopes) > 1:
			scopes = scopes[:len(scopes)-1]
		case match[1] != "":
			path = match[1]
		case match[3] != "":
			c.functions[here.module+match[3]] = true
		case name == "":
		case strings.HasSuffix(match[0], "{"):
			scopes, path = append(scopes, inner), ""
		case path != "":
			if here.module == module {
				inner.folder = filepath.Join(filepath.Dir(file), path)
			}
			c.readFile(inner.module, inner.folder, filepath.Dir(inner.folder), parents)
			path = ""
		case !c.readFile(inner.module, inner.folder+".rs", inner.folder, parents):
			c.readFile(inner.module, filepath.Join(inner.folder, "mod.rs"), inner.folder, parents)
		}
	}
}

// locate finds a test by its path. A macro such as rstest turns a function into a module of cases.
func (c rustCrate) locate(name string) (file, title, itsCase string) {
	module := ""
	for part := range strings.SplitSeq(name, "::") {
		file, title = cmp.Or(c.modules[module], file), part
		if c.functions[module+part] && c.modules[module+part+"::"] == "" && (module+part == name || !c.functions[name]) {
			return file, title, name[len(module+part):]
		}
		module += part + "::"
	}
	return file, title, ""
}
