PREFIX ?= $(HOME)/.local
VERSION ?= $(patsubst v%,%,$(shell git describe --tags --dirty 2>/dev/null || echo 0.0.0-dev+$$(git rev-parse --short HEAD 2>/dev/null)))
# What kelix version --check asks: a list of releases, or the latest, in GitHub's format.
RELEASE_FEED ?=
MAINTAINER ?= The kelix authors

# Every target compiles as a release does, so that they share one build cache:
# with other settings every package is compiled again. A release has no
# information for a debugger, which would take a tenth of the time to compile.
export CGO_ENABLED := 0
export GOFLAGS := $(strip $(shell go env GOFLAGS) -trimpath -gcflags=all=-dwarf=false)

GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := bin/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint

TYPESCRIPT_VERSION := 7.1.2
TYPESCRIPT := bin/typescript/installed-$(TYPESCRIPT_VERSION)

.PHONY: build install dist docs demo test test-race test-real soak fuzz lint lint-web bench

# The tag leaves out a Markdown library that only the man page's test needs.
build:
	go build -tags urfave_cli_no_docs -ldflags '-w -X main.version=$(VERSION) -X main.releaseFeed=$(RELEASE_FEED)' -o bin/kelix ./cmd/kelix

install: build
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 bin/kelix '$(DESTDIR)$(PREFIX)/bin/kelix'

GORELEASER_VERSION := 2.11.2
GORELEASER ?= bin/goreleaser-$(GORELEASER_VERSION)/bin/goreleaser
# Any other is the user's, and may be a name on PATH.
OWN_GORELEASER := $(filter bin/goreleaser-%,$(GORELEASER))
DIST ?= dist
TARGETS ?= linux_amd64, linux_arm64, darwin_amd64, darwin_arm64

# Goreleaser takes neither its targets nor its folder from outside its config.
dist: build $(OWN_GORELEASER)
	mkdir -p bin/completions
	for shell in bash zsh fish; do bin/kelix completion $$shell > bin/completions/kelix.$$shell || exit; done
	{ sed 's/targets: .*/targets: [$(TARGETS)]/' .goreleaser.yaml; echo 'dist: $(DIST)'; } > bin/goreleaser.yaml
	VERSION='$(VERSION)' RELEASE_FEED='$(RELEASE_FEED)' MAINTAINER='$(MAINTAINER)' $(GORELEASER) release --config bin/goreleaser.yaml --snapshot --clean

# Building it takes many minutes, so conda-forge's build comes first.
bin/goreleaser-%/bin/goreleaser:
	if command -v micromamba > /dev/null; then micromamba create -q -y -p '$(CURDIR)/bin/goreleaser-$*' --override-channels -c conda-forge goreleaser=$*; \
	else GOBIN='$(CURDIR)/$(@D)' go install github.com/goreleaser/goreleaser/v2@v$*; fi

docs:
	UPDATE_DOCS=1 go test -count 1 -run TestReference ./loop/config ./cmd/kelix

demo: build
	@PATH='$(CURDIR)/bin':"$$PATH" sh examples/demo.sh $(EXAMPLE)

# Many tests spend their time waiting, so more run at once than there are cores. The
# command's take longest, and so come first.
TESTS := -p 4 -parallel 8 ./cmd/... ./...

test test-race: export RAPID_SEED = 1
test test-race: export RAPID_CHECKS = 500
test test-race: export RAPID_NOFAILFILE = true
test:
	go test -timeout 20m $(TESTS)

# With MATRIX=full, test-race and test-real also run the cases that would make CI too long.
MATRIX := $(KELIX_MATRIX)

# These of the command's tests have several workers, or a server beside a run.
CONCURRENT := TestStories/^(workers|merge-train|check-port|cluster|proof-workers|proof-cluster|remote-leases|forge-workers|serve|watch)|TestSoak$$/workers=4|TestChat$$|TestDashboard|TestNotify|TestALineForEachWorker

# The race detector needs a C compiler.
test-race:
	CGO_ENABLED=1 go test -race -timeout 40m -parallel 4 -run '$(if $(MATRIX),,$(CONCURRENT))' ./cmd/...
	CGO_ENABLED=1 go test -race -timeout 20m -parallel 4 ./loop/... ./adapters/...

KILLS ?= 1000
SEED ?= $(shell date +%s)

soak:
	SOAK_KILLS=$(KILLS) SOAK_SEED=$(SEED) go test ./cmd/kelix -count 1 -timeout 0 -v -run TestSoak

FUZZTIME ?= 2m

fuzz:
	grep -rHo --include '*_test.go' '^func Fuzz[A-Za-z]*' markdown planning loop adapters internal | while IFS=': ' read -r file _ target; do \
		go test "./$$(dirname "$$file")" -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) || exit; done

REAL := bin/real
NTFY_VERSION := 2.21.0
NTFY := $(REAL)/ntfy/installed-$(NTFY_VERSION)
GIT_VERSIONS := git=2.56.0 git-lfs=3.7.1
NEW_GIT := $(REAL)/git/installed-$(subst =,-,$(subst $() ,-,$(GIT_VERSIONS)))
PYTHON_VERSIONS := python=3.12.15 pytest=9.1.1 pytest-xdist=3.8.0 coverage=7.16.2
PYTHON := $(REAL)/python/installed-$(subst =,-,$(subst $() ,-,$(PYTHON_VERSIONS)))
RUST_VERSION := 1.96.0
RUST := $(REAL)/rust/installed-$(RUST_VERSION)
MAVEN_VERSION := 3.9.16
MAVEN := $(REAL)/maven/installed-$(MAVEN_VERSION)
UV_VERSION := 0.12.21
UV := $(REAL)/uv/installed-$(UV_VERSION)
PNPM_VERSION := 10.34.10
PNPM := $(REAL)/pnpm/installed-$(PNPM_VERSION)
ACTIONLINT_VERSION := 1.7.12
ACTIONLINT := $(REAL)/actionlint/installed-$(ACTIONLINT_VERSION)
GITEA_VERSION := 1.25.5
GITEA := $(REAL)/gitea/installed-$(GITEA_VERSION)
GITHUB_API_VERSIONS := openapi@24.0.0 graphql-schema@15.26.1
GITHUB_API := $(REAL)/github-api/installed-$(subst $() ,-,$(GITHUB_API_VERSIONS))

FROM_DEBIAN := $(if $(shell command -v apt-get),$(REAL)/bin/busybox $(REAL)/cluster $(REAL)/maven-repo)
FROM_CONDA := $(if $(shell command -v micromamba),$(NTFY) $(NEW_GIT) $(PYTHON) $(RUST) $(MAVEN) $(ACTIONLINT) $(GITEA) $(UV))


test-real: $(OWN_GORELEASER) $(REAL)/installed $(FROM_DEBIAN) $(FROM_CONDA) $(GITHUB_API) $(PNPM)
	KELIX_REAL='$(CURDIR)/$(REAL)' KELIX_MATRIX='$(MATRIX)' go test -tags real -count 1 -timeout $(if $(MATRIX),60m,20m) -run Real ./cmd/kelix ./internal/testrunner ./adapters/forge

# A module of its own keeps ./... out of node_modules.
$(REAL)/go.mod:
	mkdir -p $(@D)
	echo 'module real' > $@

# Only two install scripts are needed: those that put a native program in place.
$(REAL)/installed: cmd/kelix/testdata/real/package.json | $(REAL)/go.mod
	cp $< $(REAL)
	cd $(REAL) && npm install --ignore-scripts --no-audit --no-fund && npm rebuild @anthropic-ai/claude-code opencode-ai
	touch $@

# The package has it in /bin or in /usr/bin, by release.
$(REAL)/bin/busybox: | $(REAL)/go.mod
	rm -rf $(REAL)/deb && mkdir -p $(REAL)/deb $(@D)
	cd $(REAL)/deb && apt-get download busybox-static && dpkg-deb -x busybox-static_*.deb .
	cp "$$(find $(REAL)/deb -type f -path '*/bin/busybox')" $@
	rm -rf $(REAL)/deb

# Unpacked and not installed, so that no service starts. Apt names the libraries
# that this machine lacks, whose packages differ by release.
CLUSTER_PACKAGES := openssh-server openssh-client libnss-wrapper munge slurmctld slurmd slurm-client slurm-wlm-basic-plugins

$(REAL)/cluster: | $(REAL)/go.mod
	rm -rf $@.new && mkdir -p $@.new/deb
	cd $@.new/deb && apt-get download $(CLUSTER_PACKAGES) \
		$$(apt-get install --simulate --no-install-recommends $(CLUSTER_PACKAGES) | awk '$$1 == "Inst" && $$2 ~ /^lib/ {print $$2}')
	for package in $@.new/deb/*.deb; do dpkg-deb -x "$$package" $@.new || exit; done
	rm -rf $@.new/deb && mv $@.new $@

# Maven's plugins and JUnit, as a repository that needs no network. Apt is told that nothing
# is installed, so that it names every library.
MAVEN_PACKAGES := junit4 junit5 libsurefire-java $(patsubst %,libmaven-%-plugin-java,compiler install jar resources)

$(REAL)/maven-repo: | $(REAL)/go.mod
	rm -rf $@.new && mkdir -p $@.new/deb
	cd $@.new/deb && apt-get download $$(apt-get install --simulate --no-install-recommends -o Dir::State::status=/dev/null $(MAVEN_PACKAGES) | \
		awk '$$1 == "Inst" && $$2 ~ /^junit|-java$$/ {print $$2}')
	for package in $@.new/deb/*.deb; do dpkg-deb -x "$$package" $@.new || exit; done
	cp -RL $@.new/usr/share/maven-repo $@.new/files
	mv $@.new/files $@ && rm -rf $@.new

$(NTFY): | $(REAL)/go.mod
	rm -rf $(@D)
	micromamba create -q -y -p '$(CURDIR)/$(@D)' --override-channels -c conda-forge ntfy=$(NTFY_VERSION)
	touch $@

$(ACTIONLINT): | $(REAL)/go.mod
	rm -rf $(@D)
	micromamba create -q -y -p '$(CURDIR)/$(@D)' --override-channels -c conda-forge actionlint=$(ACTIONLINT_VERSION)
	touch $@

$(NEW_GIT): | $(REAL)/go.mod
	rm -rf $(@D)
	micromamba create -q -y -p '$(CURDIR)/$(@D)' --override-channels -c conda-forge $(GIT_VERSIONS)
	touch $@

$(PYTHON): | $(REAL)/go.mod
	rm -rf $(@D)
	micromamba create -q -y -p '$(CURDIR)/$(@D)' --override-channels -c conda-forge $(PYTHON_VERSIONS)
	touch $@

$(RUST): | $(REAL)/go.mod
	rm -rf $(@D)
	micromamba create -q -y -p '$(CURDIR)/$(@D)' --override-channels -c conda-forge rust=$(RUST_VERSION)
	touch $@

$(GITEA): | $(REAL)/go.mod
	rm -rf $(@D)
	micromamba create -q -y -p '$(CURDIR)/$(@D)' --override-channels -c conda-forge gitea=$(GITEA_VERSION)
	touch $@

# GitHub's published descriptions of its API. The other editions and forms would take 380 MB.
$(GITHUB_API): | $(REAL)/go.mod
	rm -rf $(@D) && mkdir -p $(@D)
	npm install --prefix $(@D) --ignore-scripts --no-audit --no-fund --no-package-lock $(addprefix @octokit/,$(GITHUB_API_VERSIONS))
	find $(@D)/node_modules/@octokit/openapi/generated -type f ! -name api.github.com.json -delete
	touch $@

# It runs on the machine's JDK.
$(MAVEN): | $(REAL)/go.mod
	rm -rf $(@D)
	micromamba create -q -y -p '$(CURDIR)/$(@D)' --override-channels -c conda-forge --no-deps maven=$(MAVEN_VERSION)
	touch $@

$(UV): | $(REAL)/go.mod
	rm -rf $(@D)
	micromamba create -q -y -p '$(CURDIR)/$(@D)' --override-channels -c conda-forge uv=$(UV_VERSION)
	touch $@

$(PNPM): | $(REAL)/go.mod
	npm install --global --prefix '$(CURDIR)/$(@D)' --ignore-scripts --no-audit --no-fund pnpm@$(PNPM_VERSION)
	touch $@

lint: $(GOLANGCI_LINT)
	go vet ./...
	GOOS=darwin go vet ./adapters/proc ./adapters/checkout ./adapters/internal/sandbox
	$(GOLANGCI_LINT) run ./...
	cd examples/shop && ../../$(GOLANGCI_LINT) run ./...

$(GOLANGCI_LINT):
	GOBIN='$(CURDIR)/$(dir $@)' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

lint-web: $(TYPESCRIPT)
	bin/typescript/node_modules/.bin/tsc -p adapters/web/tsconfig.json

# A module of its own keeps ./... out of node_modules.
$(TYPESCRIPT):
	rm -rf $(@D) && mkdir -p $(@D)
	echo 'module typescript' > $(@D)/go.mod
	npm install --prefix $(@D) --ignore-scripts --no-audit --no-fund --no-package-lock --save-exact typescript@$(TYPESCRIPT_VERSION)
	touch $@

bench:
	go test ./cmd/kelix -run '^$$' -bench 'Task|Prompt|Idle|Proof' -benchtime 3x
	go test ./cmd/kelix -run '^$$' -bench Sandbox -benchtime 10x
	go test ./cmd/kelix -run '^$$' -bench 'PlanSize|LongRun|Workers' -benchtime 1x
