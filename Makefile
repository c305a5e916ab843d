# Every target installs what it needs. docs/development.md describes them.
TOOL := go tool -modfile=$(CURDIR)/tools/go.mod
GENERATED := docs/swagger internal/api/sections_gen.go

.PHONY: build demo programs test bench lint swagger generate fresh

build:
	go build -o bin/berth .

programs:
	go run ./test/sandbox/fetch

demo: programs
	go build -o bin/ . ./test/demo
	exec bin/demo

test: programs
	go test -timeout 30m ./...

# For example: make bench BENCH='-rows read,edit -scale 0.1 -seed 7'
bench: programs
	go build -o bin/ . ./test/bench
	bin/bench $(BENCH)

lint:
	$(TOOL) golangci-lint run

swagger:
	go generate ./internal/api
	$(TOOL) swag init --quiet --generalInfo server.go --dir $(SWAGGER_DIRS) --output docs/swagger --outputTypes json

generate: swagger

# Fails if a generated file is not what its source makes.
fresh: generate
	@test -z "$$(git status --porcelain -- $(GENERATED))" || { git status --short -- $(GENERATED); echo "Run make generate, and commit."; exit 1; }

comma := ,
SWAGGER_DIRS = internal/api$(subst $() ,,$(addprefix $(comma),$(filter-out internal/api,$(wildcard internal/*))))
