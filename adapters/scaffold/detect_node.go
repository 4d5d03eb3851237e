package scaffold

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"kelix/markdown/lazy"
)

type nodeManifest struct {
	Name                          string
	Scripts                       map[string]string
	Dependencies, DevDependencies map[string]string
	Workspaces                    json.RawMessage
}

func (p project) nodeManifest(file string) (manifest nodeManifest) {
	_ = json.Unmarshal([]byte(strings.TrimPrefix(p.Text(file), "\ufeff")), &manifest) // what cannot be read gives no clue
	return manifest
}

// notACheck finds a script that is npm's placeholder, changes the files, or never ends.
var notACheck = lazy.Regexp(`no test specified|\s--(fix|write|apply|watch)(\s|$)`)

// script returns the first of the names that the manifest has a check for, or "".
func (m nodeManifest) script(names []string) string {
	for _, name := range names {
		text := m.Scripts[name]
		if name == "test" { // test runners do not watch where CI is set
			text = strings.ReplaceAll(text, "--watch", "")
		}
		if text != "" && !notACheck().MatchString(text) {
			return name
		}
	}
	return ""
}

// isRunByAnother reports whether a script is a part of one of the others, which then checks it already.
func (m nodeManifest) isRunByAnother(name string, others []string) bool {
	return slices.ContainsFunc(others, func(other string) bool {
		words := strings.FieldsFunc(m.Scripts["pre"+other]+" "+m.Scripts[other]+" "+m.Scripts["post"+other], func(r rune) bool { return strings.ContainsRune(" ;&", r) })
		at := slices.Index(words, name)
		return other != name && at > 0 && slices.Contains([]string{"run", "pnpm", "yarn"}, words[at-1])
	})
}

// nodeTool is a package manager, with how it runs the tests, any other script, and a script of every member.
type nodeTool struct{ clue, setup, test, run, runInMembers string }

const pnpmWorkspace = "pnpm-workspace.yaml"

var nodeTools = []nodeTool{
	{"pnpm-lock.yaml", "pnpm install --frozen-lockfile", "pnpm test", "pnpm run ", "pnpm -r --if-present run "},
	{pnpmWorkspace, "pnpm install --no-lockfile", "pnpm test", "pnpm run ", "pnpm -r --if-present run "},
	{".yarnrc.yml", "yarn install --immutable", "yarn test", "yarn run ", ""},
	{"yarn.lock", "yarn install --frozen-lockfile", "yarn test", "yarn run ", ""},
	{"bun.lock*", "bun install --frozen-lockfile", "bun run test", "bun run ", ""},
	{"package-lock.json", "npm ci", "npm test", "npm run ", "npm --workspaces --if-present run "},
	{"package.json", "npm install --no-package-lock", "npm test", "npm run ", "npm --workspaces --if-present run "},
}

func detectNode(p project) (checks Checks) {
	at := slices.IndexFunc(nodeTools, func(tool nodeTool) bool { return p.has(tool.clue) })
	if at < 0 {
		return Checks{}
	}
	tool, root := nodeTools[at], p.nodeManifest("package.json")
	var members []nodeManifest
	if tool.runInMembers != "" && (p.has(pnpmWorkspace) || root.Workspaces != nil) {
		members = p.nodeMembers()
	}
	chosen := []string{root.script(lintNames), root.script(typeCheckNames), root.script([]string{"test"})}
	for i, names := range [][]string{lintNames, typeCheckNames, {"test"}} {
		switch name := chosen[i]; {
		case name == "test":
			checks.Commands = append(checks.Commands, tool.test)
		case name == "":
			for _, name := range memberScripts(members, names) {
				checks.Commands = append(checks.Commands, tool.runInMembers+name)
			}
		case !root.isRunByAnother(name, chosen):
			checks.Commands = append(checks.Commands, tool.run+name)
		}
	}
	if len(checks.Commands) > 0 && (tool.clue != "package.json" || len(root.Dependencies)+len(root.DevDependencies)+len(members) > 0) {
		checks.Setup = []string{tool.setup}
	}
	return checks
}

// nodeMembers returns the packages that may be in a workspace. The tool itself skips those that are not.
func (p project) nodeMembers() (members []nodeManifest) {
	for _, depth := range []string{"*", "*/*", "*/*/*"} {
		for _, file := range p.Glob(path.Join(depth, "package.json")) {
			if !strings.Contains(file, "node_modules/") {
				members = append(members, p.nodeManifest(file))
			}
		}
	}
	return members
}

// memberScripts returns those of the names that some member has, and that are a check in all that do.
func memberScripts(members []nodeManifest, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		having := slices.DeleteFunc(slices.Clone(members), func(m nodeManifest) bool { return m.Scripts[name] == "" })
		isUnfit := func(m nodeManifest) bool { return m.script([]string{name}) == "" }
		if name == "test" { // a placeholder is better found by a failing check than left to hide the others' tests
			return !slices.ContainsFunc(having, func(m nodeManifest) bool { return !isUnfit(m) })
		}
		return len(having) == 0 || slices.ContainsFunc(having, isUnfit)
	})
}
