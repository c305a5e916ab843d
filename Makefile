# Every target installs what it needs. docs/development.md describes them.
TOOL := go tool -modfile=$(CURDIR)/tools/go.mod
GENERATED := docs/swagger internal/api/sections_gen.go web/src/api/schema.d.ts web/dist
NPM := npm --prefix web
NODE_MODULES := web/node_modules/.package-lock.json

.PHONY: build demo demo-karmada programs karmada-programs test test-karmada bench tidy lint swagger generate fresh

build:
	go build -o bin/berth .

programs:
	go run ./test/sandbox/fetch

demo: programs
	go build -o bin/ . ./test/demo
	exec bin/demo

demo-karmada: karmada-programs
	go build -o bin/ . ./test/demo
	exec bin/demo -karmada

karmada-programs: programs
	go run ./test/karmada/fetch

test-karmada: karmada-programs browser
	go test -tags karmada -timeout 30m -parallel 3 ./test/karmada
	go build -o bin/ . ./test/demo
	$(NPM) run test:karmada

test: test-go test-web

.PHONY: test-go test-web browser web
test-go: programs
	go test -timeout 30m ./...

test-web: programs browser
	go build -o bin/ . ./test/demo
	$(NPM) test

$(NODE_MODULES): web/package-lock.json
	$(NPM) ci

# Chromium or Chrome from PATH; else Debian's package when root; else Playwright's own.
browser: $(NODE_MODULES)
	@for name in chromium chromium-browser google-chrome google-chrome-stable; do command -v $$name >/dev/null && exit; done; \
	if [ "$$(id -u)" = 0 ] && [ -f /etc/debian_version ]; then apt-get update && apt-get install -y --no-install-recommends chromium; \
	else cd web && npx playwright install chromium; fi

.PHONY: test-race test-chart test-install fuzz
PACKAGES ?= ./...

# Every process, each berth that a test starts included, reports its races into one folder, which must stay empty.
test-race: programs
	rm -rf .cache/races && mkdir -p .cache/races
	GORACE=log_path=$(CURDIR)/.cache/races/race go test -race -count 1 -timeout 90m $(PACKAGES); \
		status=$$?; ! grep -r '' .cache/races && exit $$status

# The end-to-end tests, with Berth holding only the token of the chart's ServiceAccount.
test-chart: programs
	go test -count 1 -timeout 30m ./test/e2e -as-chart

# This machine's release archive, and go install from a fresh clone of HEAD.
test-install: programs
	$(MAKE) dist PLATFORMS=$$(go env GOOS)_$$(go env GOARCH)
	go test -count 1 -timeout 30m ./test/install -archive $(CURDIR)/dist/*.tar.gz

FUZZTIME ?= 1m
fuzz:
	go test ./internal/api -run '^$$' -fuzz FuzzEditRequest -fuzztime $(FUZZTIME)
	go test ./internal/kinds -run '^$$' -fuzz FuzzParseAmount -fuzztime $(FUZZTIME)
	go test ./internal/patch -run '^$$' -fuzz FuzzHistory -fuzztime $(FUZZTIME)

# For example: make bench BENCH='-rows read,edit -scale 0.1 -seed 7'
bench: programs browser
	go build -o bin/ ./test/bench
	bin/bench $(BENCH)

# test/clients/go imports a generated client, so its own test checks it.
tidy:
	for module in . tools test/controlplane test/karmada/programs; do go -C $$module mod tidy -diff || exit; done

lint: $(NODE_MODULES)
	$(NPM) run typecheck
	$(NPM) run lint
	$(TOOL) golangci-lint run

swagger:
	go generate ./internal/api
	$(TOOL) swag init --quiet --generalInfo server.go --dir $(SWAGGER_DIRS) --output docs/swagger --outputTypes json

# The UI's client from the Swagger file, then web/dist, which the program embeds.
web: swagger $(NODE_MODULES)
	$(NPM) run generate
	$(NPM) run build

generate: swagger web

# Fails if a generated file is not what its source makes.
fresh: generate
	@test -z "$$(git status --porcelain -- $(GENERATED))" || { git status --short -- $(GENERATED); echo "Run make generate, and commit."; exit 1; }

comma := ,
SWAGGER_DIRS = internal/api$(subst $() ,,$(addprefix $(comma),$(filter-out internal/api,$(wildcard internal/*))))

VERSION ?= $(shell sed -n 's/^var Version = "\(.*\)"/\1/p' internal/cli/root.go)
PLATFORMS ?= linux_amd64 linux_arm64 darwin_amd64 darwin_arm64 windows_amd64
# Where the archives will be published, for Krew's manifest.
DOWNLOAD_BASE ?= file://$(CURDIR)/dist
LICENSE := $(firstword $(wildcard LICENSE*))

.PHONY: version dist
version:
	@echo $(VERSION)

# Each archive holds the program, and the manual and the chart as committed. berth.yaml makes a Krew plugin of them.
dist:
	rm -rf dist
	$(MAKE) $(foreach platform,$(PLATFORMS),dist/berth_$(VERSION)_$(platform).$(if $(filter windows_%,$(platform)),zip,tar.gz))
	cd dist && sha256sum berth_* > SHA256SUMS
	deploy/krew/manifest.sh $(VERSION) '$(DOWNLOAD_BASE)' $(LICENSE) < dist/SHA256SUMS > dist/berth.yaml

dist/berth_$(VERSION)_%: platform = $(subst _, ,$(firstword $(subst ., ,$*)))
dist/berth_$(VERSION)_%:
	CGO_ENABLED=0 GOOS=$(word 1,$(platform)) GOARCH=$(word 2,$(platform)) \
		go build -trimpath -ldflags '-s -w -X berth/internal/cli.Version=$(VERSION)' -o dist/program/ .
	git archive --output $@ --prefix berth_$(VERSION)/ --add-file dist/program/berth* HEAD -- '*.md' $(LICENSE) docs configs/berth.example.yaml deploy
	rm -r dist/program
