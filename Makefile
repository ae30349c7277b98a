# Go's tools skip folders that start with a dot, and could not read the database's.
DATA ?= .data
LISTEN ?= 127.0.0.1:8080
FAULTS ?= 100
SEED ?= 1

GOLANGCI_VERSION := v2.12.2
GOLANGCI := .cache/bin/golangci-lint-$(GOLANGCI_VERSION)
# Its findings are cached with absolute paths, so a cache shared with another checkout reports that one's files.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.cache/golangci-lint

ifeq ($(shell uname -s),Darwin)
SANDBOX := --sandbox=off
endif

.PHONY: help run test build dist snapshot generate lint bench chaos eval

help: ## List these commands
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "make %-9s %s\n", $$1, $$2 }' Makefile

run: ## Install what is missing, build, and serve the demo (DATA, LISTEN, SERVE_FLAGS)
	@deploy/setup.sh run
	@$(MAKE) --no-print-directory build
ifdef SANDBOX
	@echo "macOS has no bubblewrap, so the sandbox is off: skills run with your own rights."
endif
	exec bin/skillyard serve --demo --data "$(DATA)" --listen "$(LISTEN)" $(SANDBOX) $(SERVE_FLAGS)

# Many tests wait on processes of their own, so more packages run at once than a small machine has cores.
# The longest is named first, so that it starts first.
test: ## Install what is missing, and run every test (TEST_FLAGS)
	@deploy/setup.sh test
	go test -p 4 -timeout 30m $(TEST_FLAGS) ./internal/e2e ./...

build: ## Write bin/skillyard
	CGO_ENABLED=0 go build -trimpath -o bin/skillyard ./cmd/skillyard

dist: ## Write archives for Linux and macOS, on amd64 and arm64, to dist/ (PLATFORMS)
	@deploy/dist.sh $(PLATFORMS)

snapshot: ## Store this release's database and OpenAPI document for the upgrade tests; commit the result
	@deploy/setup.sh run
	go test -tags snapshot -count=1 -run TestRecord ./internal/e2e/upgrade

generate: ## Compile the templ files; commit the result
	go tool templ generate

lint: $(GOLANGCI) ## Check the Go, Python and shell code
	@deploy/setup.sh lint
	$(GOLANGCI) run ./...
	.ci/lint-python
	shellcheck deploy/*.sh $$(find .ci -maxdepth 1 -type f)

bench: build ## Measure paid calls beside a bare proxy, search and billing (BENCH_FLAGS, COMPARE, UPSTREAM)
	@deploy/setup.sh run
	go run ./cmd/bench $(if $(UPSTREAM),-upstream "$(UPSTREAM)") $(if $(COMPARE),-only MCP -compare "$(COMPARE)") $(BENCH_FLAGS)

chaos: ## Run paid load through 100 faults, and check the money (FAULTS, SEED); Linux only
	@deploy/setup.sh test
	go test -tags chaos -count=1 -timeout 1h -v -run TestChaos ./internal/e2e/replicas -faults=$(FAULTS) -seed=$(SEED)

eval: ## Measure search on labelled tasks, and import real tools and documents (EVAL_DATA)
	SKILLYARD_EVAL_DATA="$(abspath $(EVAL_DATA))" go test -tags eval -count=1 -v -run TestEval ./internal/search ./internal/e2e ./internal/foreign/openapi

$(GOLANGCI):
	GOBIN="$(CURDIR)/.cache/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)
	mv .cache/bin/golangci-lint $@
