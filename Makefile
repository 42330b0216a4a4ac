PYTHON ?= python3

VENV := $(CURDIR)/.venv
CLIENT := $(wildcard api/python/pyproject.toml)
# The race detector needs a C compiler; the program itself does not.
RACE ?= $(if $(filter 1,$(shell go env CGO_ENABLED)),$(if $(shell command -v $(firstword $(shell go env CC))),-race))

.PHONY: build test test-go test-python venv lint clean

build:
	CGO_ENABLED=0 go build -o beliefgym ./cmd/beliefgym

test: test-go test-python

test-go: venv
	$(if $(CLIENT),BELIEFGYM_PYTHON="$(VENV)/bin/python") go test $(RACE) ./...

test-python: venv build
	$(if $(CLIENT),BELIEFGYM_BINARY="$(CURDIR)/beliefgym" .venv/bin/python -m pytest -q api/python)

venv: .venv/installed

.venv/installed: $(CLIENT)
	$(PYTHON) -m venv .venv
	$(if $(CLIENT),.venv/bin/python -m pip install --quiet --no-compile --editable "api/python[test]")
	touch $@

lint: venv
	.ci/lint

clean:
	rm -rf beliefgym bench .venv .ci/tools
