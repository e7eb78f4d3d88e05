# Format, static checks and types.

LINT_PACKAGES := clang-format clang-tidy libomp-dev lua-check shellcheck pyflakes3 libmimalloc-dev
LUA_LANGUAGE_SERVER ?= $(or $(shell command -v lua-language-server),$(BUILD)/tools/bin/lua-language-server)
DISASSEMBLER_PATH := $(PATH):$(dir $(NVCC)):$(abspath $(BUILD))/disassembler/nvidia/cu13/bin

CODE_FOLDERS := kernels bindings runtime emulator tests
C_FILES := $(shell find $(CODE_FOLDERS) -name '*.[ch]' -o -name '*.cpp' -o -name '*.cu' -o -name '*.cuh')
TIDY_FILES := $(filter-out $(if $(NVCC),,tests/abi/%) %.h %.cuh,$(C_FILES))
SHELL_FILES := $(wildcard mk/*.sh packaging/*.sh packaging/*.bash .ci/run tests/run tests/dist/*.sh tests/dist/check-gpu)

.PHONY: lint lint-deps format lint-format lint-warnings lint-loads lint-tidy lint-lua lint-types lint-scripts
lint: lint-format lint-warnings lint-loads lint-tidy lint-lua lint-types lint-scripts

# Debian has no lua-language-server, so it comes from conda-forge. A partial CUDA toolkit may lack the disassembler.
lint-deps:
	@sh mk/install-packages.sh $(LINT_PACKAGES)
	@test -x $(LUA_LANGUAGE_SERVER) || \
	  micromamba create -q -y -p $(abspath $(BUILD))/tools -c conda-forge lua-language-server
	@test -z "$(NVCC)" || PATH="$(DISASSEMBLER_PATH)" command -v nvdisasm >/dev/null || \
	  python3 -m pip install -q --target $(BUILD)/disassembler 'nvidia-cuda-cuobjdump==13.*' 'nvidia-cuda-nvdisasm==13.*'

format:
	clang-format -i $(C_FILES)

lint-format:
	@clang-format --dry-run -Werror $(C_FILES)

lint-warnings:
	@$(MAKE) -s BUILD=$(BUILD)/lint WERROR=1 CUDA_ARCH=90 test-programs >/dev/null

lint-loads: lint-warnings
	@$(if $(NVCC),PATH="$(DISASSEMBLER_PATH)" python3 tests/lint/loads_in_flight.py \
	  $(CUDA_SOURCES:%.cu=$(BUILD)/lint/obj/%.fatbin),echo "lint-loads is skipped: it needs the CUDA toolkit")

tidy_flags_.c = $(C_DIALECT) -DSBL_LEVEL=portable -DSBL_REAL_BITS=32 -DSBL_TYPE=f32 $(if $(filter tests/abi/%,$<),$(CUDA_INCLUDES))
tidy_flags_.cpp = -std=c++17 $(NVRTC_STAND_IN_FLAGS)
tidy_flags_.cu = $(EMULATED_KERNEL_DIALECT)
lint-tidy: $(TIDY_FILES:%=$(BUILD)/tidy/%.ok)
$(BUILD)/tidy/%.ok: % $(filter %.h %.cuh,$(C_FILES)) .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(tidy_flags_$(suffix $<)) $(INCLUDES) >$@.log 2>&1 || { cat $@.log; false; }
	@touch $@

lint-lua:
	@luacheck --quiet lib scripts tests

lint-types:
	@mkdir -p $(BUILD)/types
	@$(LUA_LANGUAGE_SERVER) --check . --checklevel=Warning --logpath=$(abspath $(BUILD))/types \
	  --metapath=$(abspath $(BUILD))/types/meta >$(BUILD)/types/report || { cat $(BUILD)/types/report; false; }

lint-scripts:
	@pyflakes3 tests/*/*.py
	@shellcheck --severity=warning $(SHELL_FILES)
