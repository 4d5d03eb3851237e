package sandbox

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// These lists have paths in the home folder.
var (
	// toolchains may be read, and are at their usual paths inside. A star leaves room beside them for what a set-up installs.
	toolchains = []string{
		"bin", ".local/bin/*", "go/bin/*", "sdk/*", ".cargo/bin/*", ".cargo/env", ".rustup",
		".pyenv", ".local/lib/*/site-packages/*", ".local/share/uv/python/cpython*", ".local/share/uv/python/pypy*", ".local/share/uv/tools/*",
		".local/pipx/venvs", ".local/share/pipx/venvs", "miniconda3", "miniforge3", "anaconda3", "micromamba", ".conda/envs", "Library/Python",
		".nvm", ".volta", ".fnm", ".local/share/fnm", ".nodenv", ".bun/bin", ".deno/bin", ".local/share/pnpm/global", ".local/share/pnpm/.tools/*/*",
		".cache/node/corepack/v1/*/*", ".cache/ms-playwright/*", ".cache/puppeteer/*/*", ".cache/Cypress/*",
		".sdkman/candidates", ".jdks", ".jenv", ".m2/wrapper/dists/*", ".m2/toolchains.xml", ".gradle/jdks/*",
		".asdf", ".local/share/mise", ".rbenv", ".rvm", ".goenv", ".ghcup", ".opam", ".nix-profile", ".config/git/ignore", ".config/git/attributes",
	}
	// packageCaches may be read where they are.
	packageCaches = []string{"go/pkg/mod", ".cargo/registry", ".cargo/git", ".npm/_cacache", ".local/share/pnpm/store", ".cache/pip", ".cache/uv", ".m2/repository"}
	// foundFromAbove are files that tools look for in each folder above the worktree, and must be able to read if they find them.
	foundFromAbove = []string{
		".cargo/config.toml", ".cargo/config", ".editorconfig", ".tool-versions", ".python-version", ".node-version", ".nvmrc",
		"package.json", ".prettierrc", ".golangci.yml", ".golangci.yaml", "pyproject.toml", "rust-toolchain.toml",
	}
	// ownFolders are the project's own inside, even if the owner's may be read.
	ownFolders = []string{
		".cache", "Library/Caches", "go/pkg", "go/bin", ".cargo/registry", ".cargo/git", ".cargo/bin", ".npm", ".m2/repository", ".gradle/caches",
		".local/bin", ".local/lib", ".local/state", ".local/share/pnpm", ".local/share/uv", ".config/go", ".config/pnpm",
	}
)

// pathVariables name toolchains, libraries and certificates.
var pathVariables = []string{
	"GOROOT", "RUSTUP_HOME", "PYENV_ROOT", "VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "PIP_FIND_LINKS", "NVM_DIR", "VOLTA_HOME", "FNM_DIR", "NODE_PATH",
	"JAVA_HOME", "MAVEN_HOME", "M2_HOME", "CLASSPATH", "ANDROID_HOME", "DOTNET_ROOT", "GEM_HOME", "GEM_PATH", "ASDF_DATA_DIR", "MISE_DATA_DIR",
	"PLAYWRIGHT_BROWSERS_PATH", "LD_LIBRARY_PATH", "PKG_CONFIG_PATH", "GIT_EXEC_PATH",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT", "CARGO_HTTP_CAINFO",
}

func (p policy) allowToolchains() {
	h := p.host
	for _, pattern := range toolchains {
		folder, found := h.globHome(pattern)
		if len(found) == 0 || p.allow(folder, readable) == "" {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(found)) {
			p.linkInHome(name, found[name], readable)
		}
	}
	for _, name := range packageCaches {
		p.allow(h.inHome(name), readable)
	}
	for _, name := range foundFromAbove {
		if text, err := fs.ReadFile(h.files, fsName(filepath.Join(h.home, name))); err == nil && !credentials().Match(text) {
			p.allow(filepath.Join(h.home, name), readable)
		}
	}
	for _, variable := range pathVariables {
		for _, path := range filepath.SplitList(h.env[variable]) {
			if resolved, _ := p.resolve(path); !contains(p.checkout, resolved) { // the worktree's own folders take the place of those
				p.allow(path, readable)
			}
		}
	}
	for _, folder := range filepath.SplitList(h.env["PATH"]) {
		p.allowProgramsIn(filepath.Clean(folder))
	}
}

// allowProgramsIn opens a folder on PATH, what it is a part of, and what its links lead to.
func (p policy) allowProgramsIn(folder string) {
	if slices.Contains([]string{"/bin", "/sbin", "/usr/bin", "/usr/sbin"}, folder) {
		return // they have thousands of links, all within the system
	}
	for _, path := range []string{p.installationOf(folder), folder} {
		resolved := p.allow(path, readable)
		if name, isInHome := relativeTo(p.host.home, path); isInHome && resolved != "" && !contains(p.checkout, resolved) {
			p.linkInHome(name, path, readable)
		}
	}
	resolved, _ := p.resolve(folder)
	if resolved == "" || p.accessTo(resolved) == writable {
		return
	}
	// A folder that has the checkout or the home folder in it stays hidden but for its programs.
	isHidden := p.accessTo(resolved) == hidden
	for _, entry := range p.host.list(folder) {
		if entry.Type() == fs.ModeSymlink || isHidden {
			p.allowProgram(filepath.Join(folder, entry.Name()))
		}
	}
}

// allowProgram opens a program, and what it was installed with.
func (p policy) allowProgram(path string) {
	program, _ := p.resolve(path)
	if program == "" || p.accessTo(program) != hidden || !p.host.isProgram(program) {
		return
	}
	installation := p.installationOf(filepath.Dir(program))
	if p.allow(installation, readable) == "" {
		p.allow(program, readable)
	} else if p.host.exists(filepath.Join(installation, "pyvenv.cfg")) {
		p.allowProgram(filepath.Join(installation, "bin", "python"))
	}
}

// installationOf returns the folder that the programs in another need, or "".
func (p policy) installationOf(folder string) string {
	if before, _, found := strings.Cut(folder+"/", "/node_modules/"); found {
		return before + "/node_modules"
	}
	if parent := filepath.Dir(folder); slices.Contains([]string{"bin", "sbin", "shims", "condabin"}, filepath.Base(folder)) && p.isInstallation(parent) {
		return parent
	}
	return ""
}

// isInstallation tells a toolchain's folder from a project with scripts, and from a folder such as ~/.local, which has data too.
func (p policy) isInstallation(folder string) bool {
	has := func(name string) bool { return p.host.exists(filepath.Join(folder, name)) }
	return slices.ContainsFunc([]string{"lib", "libexec", "versions", "pyvenv.cfg", "conda-meta"}, has) && !has(".git") && filepath.Base(folder) != ".local"
}
