# The everyday commands. CMake does the building; these add the set-up around it.
# They need GCC 16 and CMake 4.4, and install neither: see docs/install.md.
#
#   make        build/lightfast and build/liblightfast.so
#   make demo   simulate an example and draw it
#   make test   every test, plainly and under the sanitizers
#   make lint   formatters, linters and warnings as errors
#   make wheel  an sdist and a self-contained wheel, in build/dist
#
# test-package, test-clients and test-aarch64 take minutes, so `make test` leaves them out.

JOBS ?= $(shell nproc)
MAKEFLAGS += --no-print-directory
VENV := build/venv
PLAIN := -DLIGHTFAST_TESTS=ON -DLIGHTFAST_PYTHON=ON -DPython_EXECUTABLE=$(CURDIR)/$(VENV)/bin/python
CTEST = ctest --output-on-failure --no-tests=error -j $(JOBS)

# $(call build,FOLDER,OPTIONS)
build = cmake -S . -B $(1) --log-level=WARNING $(2) && cmake --build $(1) -j $(JOBS)
# $(call check,FOLDER,PYTEST_OPTIONS)
check = scripts/test-env.sh $(1) $(CTEST) --test-dir $(1) && \
        scripts/test-env.sh $(1) $(VENV)/bin/pytest -n $(JOBS) $(2)

.PHONY: all demo test test-plain test-sanitize lint format test-tools clean
.PHONY: wheel test-package test-clients test-aarch64
.NOTPARALLEL:

all:
	@scripts/install-packages.sh build
	$(call build,build)

demo: all
	cd build && ./lightfast photon -f ../examples/skin.json --png skin.png
	@echo "The picture is build/skin.png"

test: test-plain test-sanitize

test-plain: test-tools
	$(call build,build,$(PLAIN))
	$(call check,build)

# Python and outside programs are not sanitized, so they cannot load this build.
test-sanitize: test-tools
	$(call build,build/sanitize,-DLIGHTFAST_TESTS=ON -DLIGHTFAST_SANITIZE=ON)
	$(call check,build/sanitize,--ignore-glob='*/test_python_*' --ignore=tests/test_install.py)

# Shares the plain build, which holds the generated files that clang-tidy reads.
lint: test-tools
	@scripts/install-packages.sh lint
	$(call build,build,$(PLAIN) -DLIGHTFAST_WERROR=ON)
	JOBS=$(JOBS) scripts/lint.sh

format: test-tools
	@scripts/install-packages.sh lint
	scripts/lint.sh format

test-tools:
	@scripts/install-packages.sh build python test
	@scripts/install-venv.sh $(VENV)

wheel:
	@scripts/install-packages.sh build python
	CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) scripts/wheel.sh build/dist

test-package: test-tools wheel
	$(VENV)/bin/pytest tests/outside/check_package.py

test-clients: test-tools
	$(call build,build,$(PLAIN))
	scripts/test-client.sh simpa simpa==1.0.0 pmcxcl==0.8.1
	scripts/test-client.sh pmcx pmcx==0.8.1 numpy
	scripts/test-client.sh wheels pmcxcl==0.8.1 pmmc==0.6.0 pmcx==0.8.1 iso2mesh==0.6.7 scipy
	scripts/test-client.sh cedalion cedalion==25.1.0

test-aarch64:
	@scripts/install-packages.sh build aarch64
	JOBS=$(JOBS) scripts/test-aarch64.sh

clean:
	rm -rf build
