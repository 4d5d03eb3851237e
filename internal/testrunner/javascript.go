package testrunner

import (
	"embed"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"kelix/loop/shell"
	"kelix/markdown/lazy"
)

// The runners for JavaScript share one way in: a script that each Node process loads first,
// and that looks whether the process is one of them.

//go:embed javascript/*.cjs
var nodeScripts embed.FS

// nodeScriptFolder is in the support folder. Its name keeps the scripts out of coverage reports.
const nodeScriptFolder = "node_modules/kelix"

const nodeOptionsVariable = "NODE_OPTIONS"

// wrapperOnlyFile is beside the scripts if a package manager must not hand on kelix's part of the variable.
const wrapperOnlyFile = "wrapper-only"

var (
	longNameFilter  = lazy.Regexp(`--testNamePattern|--test-name-pattern`)
	shortNameFilter = lazy.Regexp(`(?:^|[\s"'=(,])-t(?:[\s"'=]|$)`)
	jestOrVitest    = lazy.Regexp(`(?i)jest|vitest|react-scripts`)
)

// hasNameFilter looks for the flags that Jest and Vitest share. Many other programs have a -t.
func hasNameFilter(behind *commandSources) bool {
	return behind.mentions(longNameFilter()) || behind.mentions(shortNameFilter()) && (behind.mentions(jestOrVitest()) ||
		slices.ContainsFunc(behind.calls, func(call shell.Call) bool { return runsPackageScripts(call) && slices.Contains(call.Words, "-t") }))
}

func init() { wrappers["node"] = wrapNode }

// attachToNode needs both the variable and the wrapper: version managers put their own node first on PATH,
// and scripts set NODE_OPTIONS.
func attachToNode(s *session) {
	if _, isAttached := s.files[path.Join(nodeScriptFolder, "preload.cjs")]; isAttached {
		return
	}
	names, _ := fs.Glob(nodeScripts, "javascript/*") // the pattern is valid
	for _, name := range names {
		s.addFile(path.Join(nodeScriptFolder, path.Base(name)), textOf(nodeScripts, name))
	}
	s.wrap("node")
	if s.sources().needsUnset(nodeOptionsVariable) {
		s.addFile(path.Join(nodeScriptFolder, wrapperOnlyFile), "true")
	} else {
		s.extend(nodeOptionsVariable, " ", func() string { return preloadOption(s.Support) })
	}
}

func preloadOption(support string) string {
	return `--require "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(support, nodeScriptFolder, "preload.cjs")) + `"`
}

func wrapNode(c call) int {
	preload := preloadOption(c.Support)
	options := strings.TrimSpace(strings.ReplaceAll(os.Getenv(nodeOptionsVariable), preload, ""))
	if !slices.ContainsFunc(slices.Concat(c.args, strings.Fields(options)), forbidsPreload) {
		options = strings.TrimSpace(preload + " " + options)
	}
	_ = os.Setenv(nodeOptionsVariable, options) // it fails only for a name or a value that no variable can have
	return c.passOn()
}

// forbidsPreload reports whether a flag keeps Node from loading a script from outside the project.
func forbidsPreload(flag string) bool {
	name, _, _ := strings.Cut(flag, "=")
	return slices.Contains([]string{"--permission", "--experimental-permission", "--experimental-policy", "--build-snapshot"}, name)
}
