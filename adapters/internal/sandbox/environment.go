package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"kelix/adapters/proc"
	"kelix/loop/config"
	"kelix/loop/secret"
)

// movable lists what a variable can move out of its usual place in the home folder. The first that is set counts.
// Inside, the variable is unset, so that the tool looks in the sandbox's home folder.
var movable = []struct{ usual, variable, inside string }{
	{"go/pkg/mod", "GOMODCACHE", ""}, {"go/bin", "GOBIN", ""}, {"go", "GOPATH", ""}, {".config/go/env", "GOENV", ""},
	{".cargo", "CARGO_HOME", ""}, {".gradle", "GRADLE_USER_HOME", ""}, {".m2", "MAVEN_USER_HOME", ""},
	{".npm", "npm_config_cache", ""}, {".npm", "NPM_CONFIG_CACHE", ""}, {".npmrc", "npm_config_userconfig", ""}, {".npmrc", "NPM_CONFIG_USERCONFIG", ""},
	{".local/share/pnpm", "PNPM_HOME", ""}, {".cache/node/corepack", "COREPACK_HOME", ""},
	{".cache/pip", "PIP_CACHE_DIR", ""}, {".config/pip/pip.conf", "PIP_CONFIG_FILE", ""}, {".cache/uv", "UV_CACHE_DIR", ""},
	{".config/uv/uv.toml", "UV_CONFIG_FILE", ""}, {".local/share/uv/python", "UV_PYTHON_INSTALL_DIR", ""}, {".local/share/uv/tools", "UV_TOOL_DIR", ""},
	{".local/lib", "PYTHONUSERBASE", "lib"}, {".gitconfig", "GIT_CONFIG_GLOBAL", ""},
	{".claude", "CLAUDE_CONFIG_DIR", ""}, {".claude.json", "CLAUDE_CONFIG_DIR", ".claude.json"}, {".codex", "CODEX_HOME", ""},
	{".gemini", "GEMINI_CLI_HOME", ".gemini"}, {".config/opencode/opencode.json", "OPENCODE_CONFIG", ""},
	{".cache", "XDG_CACHE_HOME", ""}, {".config", "XDG_CONFIG_HOME", ""}, {".local/share", "XDG_DATA_HOME", ""}, {".local/state", "XDG_STATE_HOME", ""},
}

// ownersVariables returns those that no command inherits, since they lead to the owner's logins or caches.
func ownersVariables() []string {
	names := []string{
		"SSH_AUTH_SOCK", "SSH_AGENT_PID", "SSH_ASKPASS", "GIT_ASKPASS", "GPG_AGENT_INFO", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", proc.ForgeTokenVariable,
		"GOCACHE", "GOTMPDIR", "GOLANGCI_LINT_CACHE", "CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CCACHE_DIR", "SCCACHE_DIR", "YARN_CACHE_FOLDER",
		"npm_config_store_dir", "PYTHONPYCACHEPREFIX", "POETRY_CACHE_DIR", "PRE_COMMIT_HOME", "TMP", "TEMP",
	}
	for _, m := range movable {
		names = append(names, m.variable)
	}
	return names
}

// secretVariables returns those that look like secrets, and that the owner has not named.
func secretVariables(h host, settings config.Sandbox) []string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(h.env)), func(name string) bool {
		return slices.Contains(settings.Env, name) || !secret.IsIn(name, h.env[name])
	})
	// Git does not start if it lacks one of the settings that are counted.
	if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, "GIT_CONFIG_") }) {
		names = append(names, "GIT_CONFIG_COUNT")
	}
	return names
}

// variables returns those that lead tools to the sandbox's own folders. The command itself sets the given ones.
func variables(h host, given []string, home, temp string) []string {
	valueOf := func(name string) string {
		for _, entry := range slices.Backward(given) {
			if value, ok := strings.CutPrefix(entry, name+"="); ok {
				return value
			}
		}
		return h.env[name]
	}
	// What a set-up installs for the user is found as it would be outside.
	var path []string
	for _, folder := range filepath.SplitList(valueOf("PATH")) {
		for _, name := range []string{".local/bin", "go/bin", ".cargo/bin"} {
			if folder == h.inHome(name) {
				path = append(path, filepath.Join(home, name))
			}
		}
		path = append(path, folder)
	}
	return []string{
		"HOME=" + home, "TMPDIR=" + temp, "PATH=" + strings.Join(path, string(filepath.ListSeparator)),
		// These three heed neither HOME nor TMPDIR.
		"JAVA_TOOL_OPTIONS=" + strings.TrimSpace(valueOf("JAVA_TOOL_OPTIONS")+` "-Duser.home=`+home+`" "-Djava.io.tmpdir=`+temp+`"`),
		"CLAUDE_CODE_TMPDIR=" + temp, "TMPPREFIX=" + temp + "/zsh",
		// Where it cannot link from the home folder, pnpm would keep its store in the worktree, and uv would warn.
		"pnpm_config_store_dir=" + filepath.Join(home, pnpmStore), "UV_LINK_MODE=copy",
	}
}

// withholdDescriptors keeps the files that kelix was started with, such as a cron script's log, from all that it starts.
var withholdDescriptors = sync.OnceFunc(func() {
	entries, _ := os.ReadDir("/dev/fd") // a machine that has a sandbox has this too
	for _, entry := range entries {
		if descriptor, _ := strconv.Atoi(entry.Name()); descriptor > syscall.Stderr {
			syscall.CloseOnExec(descriptor)
		}
	}
})
