# The front door. Each target installs what it needs (tools/setup); CMake does the building.
#
#   make              build/umber, build/libumber.a and build/libumber.so, optimised
#   make demo         compile an example to DXIL
#   make test         the tests
#   make sanitize     the tests that need no outside judge, under AddressSanitizer and UBSan
#   make conformance  the sweeps over whole corpora, and their table
#   make coverage     the tests, and the share of the library's lines that they run
#   make bench        times and sizes beside DXC and naga, and the bindings beside C
#   make lint         formatting, clang-tidy, ruff, mypy, and the linters of JavaScript and Rust
#   make install      the libraries, the command and their packages, under PREFIX
#   make windows      build/windows/umber.exe and umber.dll
#
# These write into build/dist:
#
#   make dist         the library as umber.c and umber.h, and the last commit as a source archive
#   make crate        the Rust crate
#   make npm          the npm package
#   make playground   the playground, as one page

JOBS ?= $(shell nproc 2>/dev/null || echo 2)
PREFIX ?= /usr/local
CARGO ?= cargo
VERSION := $(shell sed -n 's/.*define UMBER_VERSION "\(.*\)"/\1/p' include/umber.h)
PYTHON := /usr/bin/python3
PYTEST := $(PYTHON) -m pytest -q --tb=short --numprocesses=$(JOBS) --dist=loadfile $(PYTEST_OPTIONS)
BENCH := UMBER_BUILD=build PYTHONPATH=tests $(PYTHON)
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

MAKEFLAGS += --no-print-directory
.PHONY: all sanitized demo test sanitize conformance coverage bench lint clean
.PHONY: install windows dist crate npm wasm playground

all:
	@tools/setup build
	@cmake -S . -B build $(CMAKE_OPTIONS) >/dev/null
	@+cmake --build build

sanitized:
	@tools/setup build
	@cmake -S . -B build/sanitized $(CMAKE_OPTIONS) -D CMAKE_BUILD_TYPE=Debug \
	    -D UMBER_AMALGAMATE=OFF -D CMAKE_C_FLAGS='-O1 $(SANITIZERS)' >/dev/null
	@+cmake --build build/sanitized

demo: all
	build/umber compile examples/blur.wgsl -o build/blur.dxil
	@time=$$(build/umber bench examples/blur.wgsl | tail -n 1) && \
	    echo "Made build/blur.dxil: $$(wc -c <build/blur.dxil) bytes of signed DXIL, in $$time ms."

test: all
	@tools/setup judges
	UMBER_BUILD=build $(PYTEST)

# Python is not built with the sanitizers, so their runtime is preloaded and its leaks are ignored.
sanitize: sanitized
	@tools/setup judges
	UMBER_BUILD=build/sanitized LD_PRELOAD=$$($(CC) -print-file-name=libasan.so) \
	    ASAN_OPTIONS=detect_leaks=0 $(PYTEST) --capture=sys -m 'not conformance and not judged'

conformance: all
	@tools/setup judges
	UMBER_BUILD=build $(PYTEST) --dist=load -m conformance

coverage:
	@tools/setup build judges coverage
	@cmake -S . -B build/coverage $(CMAKE_OPTIONS) -D UMBER_AMALGAMATE=OFF \
	    -D CMAKE_BUILD_TYPE=None -D CMAKE_C_FLAGS='-Og --coverage -fprofile-update=atomic' >/dev/null
	@+cmake --build build/coverage
	find build/coverage -name '*.gcda' -delete
	UMBER_BUILD=build/coverage $(PYTEST) --ignore=tests/test_instruction_counts.py
	gcovr --filter src/ --sort-uncovered --fail-under-line 95 build/coverage

bench: all wasm
	@tools/setup judges bench rust
	$(BENCH) bench/peers.py $(BENCH_OPTIONS)
	$(BENCH) bench/whole_routes.py
	$(BENCH) bench/chart.py build/bench.tsv build/speed.svg
	$(BENCH) bench/bindings.py $(BENCH_OPTIONS)
	$(BENCH) bench/interfaces.py
	$(BENCH) bench/oversized.py

lint:
	@tools/lint

install: all
	cmake --install build --prefix $(PREFIX)

windows:
	@tools/setup build mingw
	@cmake -S . -B build/windows -D CMAKE_TOOLCHAIN_FILE=cmake/mingw-w64.cmake >/dev/null
	@+cmake --build build/windows

dist:
	@tools/setup build
	cmake -D OUTPUT=build/dist -P cmake/amalgamate.cmake
	[ ! -e .git ] || git archive --prefix=umber-$(VERSION)/ -o build/dist/umber-$(VERSION).tar.gz HEAD

crate:
	@tools/setup rust
	$(CARGO) package --quiet --allow-dirty --no-verify --exclude-lockfile --target-dir build/rust
	@mkdir -p build/dist
	cp build/rust/package/umber-$(VERSION).crate build/dist

npm:
	@tools/setup wasm
	@mkdir -p build/dist
	npm pack --loglevel=warn --pack-destination build/dist

wasm:
	@tools/setup wasm
	node bindings/js/build.js

playground: wasm
	@tools/setup playground
	node playground/build.js build/dist/playground.html

clean:
	rm -rf build bindings/js/*.wasm
