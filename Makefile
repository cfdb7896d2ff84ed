# The front door. Each target installs what it needs (tools/setup); CMake does the building.
#
#   make              build/umber, build/libumber.a and build/libumber.so, optimised
#   make demo         compile an example to DXIL
#   make test         the tests
#   make sanitize     the tests that need no outside judge, under AddressSanitizer and UBSan
#   make conformance  the sweeps over whole corpora, and their table
#   make bench        times and sizes beside DXC and naga
#   make lint         formatting, clang-tidy, ruff, mypy and eslint
#   make dist         the library as build/dist/umber.c and umber.h

JOBS ?= $(shell nproc 2>/dev/null || echo 2)
PYTHON := /usr/bin/python3
PYTEST := $(PYTHON) -m pytest -q --tb=short --numprocesses=$(JOBS) --dist=loadfile $(PYTEST_OPTIONS)
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

MAKEFLAGS += --no-print-directory
.PHONY: all sanitized demo test sanitize conformance bench lint dist clean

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

bench: all
	@tools/setup judges naga
	UMBER_BUILD=build PYTHONPATH=tests $(PYTHON) bench/peers.py $(BENCH_OPTIONS)

lint:
	@tools/lint

dist:
	@tools/setup build
	cmake -D OUTPUT=build/dist -P cmake/amalgamate.cmake

clean:
	rm -rf build
