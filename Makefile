PREFIX ?= $(HOME)/.local
VERSION ?= $(shell git describe --tags --dirty 2>/dev/null || echo 0.0.0-dev+$$(git rev-parse --short HEAD 2>/dev/null))

GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := bin/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint

.PHONY: build install demo test lint bench

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '-X main.version=$(VERSION)' -o bin/kelix ./cmd/kelix

install: build
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 bin/kelix '$(DESTDIR)$(PREFIX)/bin/kelix'

demo: build
	@PATH='$(CURDIR)/bin':"$$PATH" sh examples/demo.sh

# The race detector needs a C compiler, so it is used where there is one.
RACE = $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)

test:
	RAPID_SEED=1 RAPID_CHECKS=500 RAPID_NOFAILFILE=true go test $(RACE) ./...

lint: $(GOLANGCI_LINT)
	go vet ./...
	GOOS=darwin go vet ./adapters/proc ./adapters/checkout
	$(GOLANGCI_LINT) run ./...
	cd examples/shop && ../../$(GOLANGCI_LINT) run ./...

$(GOLANGCI_LINT):
	GOBIN='$(CURDIR)/$(dir $@)' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

bench:
	go test ./cmd/kelix -run '^$$' -bench . -benchtime 3x
