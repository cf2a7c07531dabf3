GO ?= go
GOLANGCI_LINT ?= $(GO) run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
SHA256SUM ?= sha256sum
DIST ?= dist
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
export CGO_ENABLED = 0

# The tag leaves out parts of Google's gRPC client, which geoparq does not use.
# Tests are compiled the same way, so that they test what ships and share its build cache.
COMPILE = -trimpath -tags disable_grpc_modules
LINK = -ldflags='-s -w'

.PHONY: build install release test race lint demo bench clean

build:
	$(GO) build $(COMPILE) $(LINK) -o bin/geoparq ./cmd/geoparq

install:
	$(GO) install $(COMPILE) $(LINK) ./cmd/geoparq

# Pick platforms as in: make release PLATFORMS="linux/amd64 darwin/arm64"
release:
	mkdir -p "$(DIST)"
	rm -f "$(DIST)"/geoparq-* "$(DIST)/SHA256SUMS"
	set -e; for platform in $(PLATFORMS); do \
		export GOOS=$${platform%/*} GOARCH=$${platform#*/}; \
		$(GO) build $(COMPILE) $(LINK) -o "$(DIST)/geoparq-$$GOOS-$$GOARCH$$($(GO) env GOEXE)" ./cmd/geoparq; \
	done
	cp LICENSE NOTICE "$(DIST)"
	cd "$(DIST)" && $(SHA256SUM) geoparq-* > SHA256SUMS

test:
	$(GO) test $(COMPILE) -timeout 40m ./...

# The packages in which goroutines share memory. The race detector needs a C compiler.
race:
	CGO_ENABLED=1 $(GO) test $(COMPILE) -race -short -timeout 40m ./convert/... ./inspect ./sort ./validate ./internal/...

lint:
	$(GOLANGCI_LINT) run ./...

demo: build
	mkdir -p .demo
	$(GO) run $(COMPILE) ./cmd/bench -sample .demo/parcels.shp -scale 3
	bin/geoparq convert .demo/parcels.shp .demo/parcels.parquet --overwrite --html .demo/parcels.html

# Pass flags as in: make bench BENCH="-jobs parcels -runs 5"
bench: build
	$(GO) run $(COMPILE) ./cmd/bench $(BENCH)

clean:
	rm -rf bin dist .demo .bench
