package risk

// tool says which files decide what some programs do. Its lists are separated
// by spaces, and a program may be in several rows.
type tool struct {
	programs  string
	files     string // globs, from the folder that it runs in or one below
	upward    bool   // it looks in the folders above as well
	recipes   bool   // it starts commands that the check's own text does not show
	fileFlags string
	dirFlags  string
}

const (
	pytestSettings = "pytest.{ini,toml} .pytest.{ini,toml} conftest.py tox.ini .coveragerc"
	nodeSettings   = "{jest,vitest,playwright,cypress,ava}.{config,workspace,setup}.* karma.conf.* .mocharc* .nycrc* .c8rc* .taprc jasmine.json"
	eslintSettings = "eslint.config.* .eslintrc* .eslintignore"

	// checkSettings serve only to set up checks, so a project that has one
	// most likely reaches it from its recipes.
	checkSettings = pytestSettings + " " + nodeSettings + " " + eslintSettings + " noxfile.py .rspec phpunit.xml* .golangci.* nextest.toml"
)

// unrelatedFolders hold builds that a check in a folder above does not reach.
var unrelatedFolders = []string{"docs", "doc", "node_modules", "vendor", "testdata", "fixtures"}

var tools = []tool{
	{programs: "make gmake", files: "Makefile makefile GNUmakefile Makefile.*", recipes: true, fileFlags: "-f --file --makefile", dirFlags: "-C --directory"},
	{programs: "make gmake", files: "*.mk *.mak configure.ac", upward: true, dirFlags: "-C --directory"},
	{programs: "just", files: "{j,J,.j}ustfile *.just", upward: true, recipes: true, fileFlags: "-f --justfile"},
	{programs: "task go-task", files: "{T,t}askfile*.{yml,yaml}", upward: true, recipes: true, fileFlags: "-t --taskfile", dirFlags: "-d --dir"},
	{programs: "mise", files: "mise.toml .mise.toml mise-tasks/** .mise/**", upward: true, recipes: true},
	{programs: "mage", files: "magefile.go magefiles/*.go", recipes: true, dirFlags: "-d"},
	{programs: "nix nix-build nix-shell", files: "*.nix", recipes: true},
	{programs: "docker docker-compose podman", files: "Dockerfile* Containerfile {docker-,}compose*.{yml,yaml}", recipes: true, fileFlags: "-f --file"},
	{programs: "pre-commit", files: ".pre-commit-config.yaml", upward: true, recipes: true, fileFlags: "-c --config"},

	// A module's own go.mod only names dependencies, but one below it takes
	// packages out of "./...".
	{programs: "go gotestsum", files: "*/go.mod", dirFlags: "-C"},
	{programs: "go gotestsum", files: "go.work", upward: true, dirFlags: "-C"},
	{programs: "golangci-lint", files: ".golangci.*", upward: true, fileFlags: "-c --config"},
	{programs: "staticcheck", files: "staticcheck.conf", upward: true},

	{
		programs: "npm pnpm yarn bun npx bunx turbo nx lerna", upward: true, dirFlags: "--prefix -C --dir --cwd",
		files: "package.json .npmrc .yarnrc* pnpm-workspace.yaml bunfig.toml {turbo,nx,lerna}.json vite.config.* tsconfig*.json biome.json* " + nodeSettings + " " + eslintSettings,
	},
	{programs: "jest vitest mocha ava tap karma jasmine playwright cypress nyc c8", files: "package.json vite.config.* " + nodeSettings, upward: true, fileFlags: "-c --config"},
	{programs: "tsc vue-tsc", files: "tsconfig*.json", upward: true, fileFlags: "-p --project"},
	{programs: "eslint", files: eslintSettings, upward: true, fileFlags: "-c --config"},
	{programs: "biome", files: "biome.json*", upward: true},
	{programs: "deno", files: "deno.{json,jsonc} package.json", upward: true, fileFlags: "-c --config"},

	{programs: "pytest py.test tox nox hatch coverage", files: "pyproject.toml setup.cfg " + pytestSettings, upward: true, fileFlags: "-c --config-file --conf --rcfile"},
	{programs: "tox nox hatch", files: "tox.toml noxfile.py hatch.toml", upward: true, fileFlags: "-f --noxfile"},
	{programs: "pdm poe", files: "pyproject.toml", upward: true, recipes: true},
	{programs: "pipenv", files: "Pipfile", upward: true},
	{programs: "ruff", files: "pyproject.toml {.,}ruff.toml", upward: true, fileFlags: "--config"},
	{programs: "mypy pyright", files: "pyproject.toml setup.cfg {.,}mypy.ini pyrightconfig.json", upward: true, fileFlags: "--config-file"},
	{programs: "flake8 pylint black", files: "pyproject.toml setup.cfg tox.ini .flake8 {.,}pylintrc", upward: true, fileFlags: "--config --rcfile"},

	{programs: "cargo cross", files: "Cargo.toml build.rs .cargo/config* nextest.toml {.,}clippy.toml Makefile.toml", upward: true, fileFlags: "--manifest-path"},
	{programs: "gradle gradlew", files: "*.gradle *.gradle.kts gradle.properties gradlew gradle/wrapper/* buildSrc/** junit-platform.properties", upward: true, dirFlags: "-p --project-dir"},
	{programs: "mvn mvnw", files: "pom.xml mvnw .mvn/** testng.xml junit-platform.properties", upward: true, fileFlags: "-f --file"},
	{programs: "ant", files: "build.xml", fileFlags: "-f -buildfile"},
	{programs: "sbt", files: "*.sbt project/*.scala"},
	{programs: "rake rails", files: "{R,r}akefile *.rake test_helper.rb", upward: true, fileFlags: "-f --rakefile"},
	{programs: "rspec rake", files: ".rspec {spec,rails}_helper.rb", upward: true},
	{programs: "rubocop", files: ".rubocop*.yml", upward: true, fileFlags: "-c --config"},
	{programs: "cmake ctest ninja", files: "CMakeLists.txt *.cmake CMake*Presets.json", upward: true},
	{programs: "meson ninja", files: "meson.build meson.options meson_options.txt *.ninja", upward: true},
	{programs: "bazel bazelisk", files: "BUILD WORKSPACE *.bazel *.bzl .bazelrc .bazelignore", upward: true},
	{programs: "dotnet msbuild", files: "*.{cs,fs,vb}proj *.{sln,slnx,props,targets,runsettings} xunit.runner.json", upward: true},
	{programs: "mix", files: "mix.exs test_helper.exs config/test.exs"},
	{programs: "composer", files: "composer.json", recipes: true, dirFlags: "-d --working-dir"},
	{programs: "phpunit pest paratest artisan", files: "phpunit*.xml* Pest.php", fileFlags: "-c --configuration"},
	{programs: "phpstan", files: "phpstan*.neon*", fileFlags: "-c --configuration"},
	{programs: "swift xcodebuild", files: "Package.swift project.pbxproj *.{xcscheme,xctestplan}", upward: true, dirFlags: "--package-path"},
	{programs: "dart flutter", files: "pubspec.yaml dart_test.yaml analysis_options.yaml"},
	{programs: "zig", files: "build.zig", upward: true},
	{programs: "cabal stack", files: "*.cabal cabal.project stack.yaml package.yaml", upward: true},
	{programs: "dune", files: "dune dune-project", upward: true},
	{programs: "lein clojure clj", files: "project.clj deps.edn tests.edn"},
	{programs: "shellcheck", files: ".shellcheckrc", upward: true},
}
