# `make serve ARGS="--port 9000"` and `make test ARGS="-k sandbox"` pass ARGS on.
# `make test INSTALL_TORCH=no` saves 4 GB, and skips the tests that need PyTorch if there is none.

BIN := .venv/bin
CARGO := --manifest-path rust_core/Cargo.toml
# Much of the suite waits on containers, so two cores keep three processes busy.
TEST_PROCESSES ?= 3
LEARNED := $(if $(filter no,$(INSTALL_TORCH)),,.venv/.learned)
RUST_SOURCES := $(shell find rust_core -name target -prune -o -type f -print)
export PATH := $(PATH):$(HOME)/.cargo/bin:$(HOME)/.local/bin:$(CURDIR)/.tools/bin
export VIRTUAL_ENV := $(CURDIR)/.venv

.PHONY: setup serve test long-tests faults installs manual benchmarks base-images lint lock programs

setup: .venv/.core
	@$(BIN)/python -m worldboard.sandboxes

serve: setup
	@exec $(BIN)/worldboard serve $(ARGS)

test: setup $(LEARNED)
	@tools/install-programs test
	cargo test $(CARGO) --locked --workspace --exclude worldboard-python
	@# The tests start hundreds of processes, which may not be allowed to write bytecode.
	@$(BIN)/python -m compileall -q -x '/kits?/' worldboard app migrations sandboxes worker
	$(BIN)/pytest --numprocesses $(TEST_PROCESSES) --dist loadfile --no-loadscope-reorder $(ARGS)

long-tests: setup $(LEARNED)
	@tools/install-programs test
	$(BIN)/pytest -m long --numprocesses 2 --dist loadfile --no-loadscope-reorder $(ARGS)

faults: setup
	@tools/install-programs stack
	$(BIN)/python -m tests.faults $(ARGS)

installs: setup
	$(BIN)/python -m tests.installs $(ARGS)

manual: setup $(LEARNED)
	@tools/install-programs test
	$(BIN)/pytest tests/docs/manual.py $(ARGS)

benchmarks: setup $(LEARNED)
	@tools/install-programs test
	$(BIN)/python -m benchmarks $(ARGS)

base-images:
	@tools/install-programs stack >&2
	@tools/make-base-images

lint: .venv/.core
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	cargo fmt $(CARGO) --all --check
	PYO3_PYTHON=$(CURDIR)/$(BIN)/python cargo clippy $(CARGO) --locked --workspace --all-targets -- -D warnings

# Not uv.lock, which would tie everyone to the package index of whoever wrote it.
# The second lock holds what the extra adds, less Triton, which only compiles for GPUs.
COMPILE := uv pip compile pyproject.toml --universal --python-version 3.11 --generate-hashes \
	--no-header --no-annotate --quiet
lock: | programs
	$(COMPILE) --group dev -o requirements.lock
	$(COMPILE) --extra learned --constraints requirements.lock -o requirements-learned.lock \
		--no-emit-package triton $$(sed -n 's/^\([^=]*\)==.*/--no-emit-package \1/p' requirements.lock)

programs:
	@tools/install-programs serve

.venv/.packages: requirements.lock | programs
	test -x $(BIN)/python || uv venv --seed --python '>=3.11' .venv
	uv pip sync --quiet --compile-bytecode --require-hashes requirements.lock
	@touch $@

# PyPI's PyTorch does not import without its CUDA libraries, even where there is no GPU.
.venv/.learned: .venv/.packages requirements-learned.lock
	@echo "Installing PyTorch for the tests (4 GB). INSTALL_TORCH=no leaves it out." >&2
	uv pip install --quiet --compile-bytecode --no-deps --require-hashes -r requirements-learned.lock
	$(BIN)/python -c 'import safetensors.torch'
	@touch $@

.venv/.core: .venv/.packages pyproject.toml $(RUST_SOURCES)
	$(BIN)/maturin develop --release --locked --uv
	@touch $@
