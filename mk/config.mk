# Tools and flags. Whatever needs a package is expanded late, so that `make deps test` works in one go.

BUILD ?= build
MAKEFLAGS += --no-builtin-rules
ifeq ($(MAKELEVEL)$(filter clean,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(shell nproc)
endif
.DELETE_ON_ERROR:
.SECONDARY:

CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Werror=switch -Wno-missing-field-initializers $(if $(WERROR),-Werror)
SANITIZERS := $(if $(SANITIZE),-fsanitize=address$(shell echo ,)undefined -fno-sanitize-recover=all)

PACKAGES := lua5.4 libedit
package_flags = $(eval package_flags := $$(patsubst -I%,-isystem %,$$(shell pkg-config --cflags $(PACKAGES))))$(package_flags)
INCLUDES = -I. -Ikernels $(package_flags)
C_DIALECT := -std=c11 -D_GNU_SOURCE -fopenmp
COMPILE_C = $(CC) $(C_DIALECT) $(INCLUDES) $(WARNINGS) $(SANITIZERS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
COMPILE_CXX = $(CXX) -std=c++17 -I. -Ikernels $(WARNINGS) $(CPPFLAGS) $(CXXFLAGS) -MMD -MP
LINK = $(CC) -fopenmp $(SANITIZERS) $(LDFLAGS)
LIBRARIES := -l:libstdc++.a -lz -lm -ldl
BUNDLED_LIBRARIES_AT = -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/$(1)'

# These match the tests in kernels/core/simd.c.
SIMD_LEVELS := portable $(if $(filter x86_64,$(shell $(if $(filter cc,$(CC)),uname -m,$(CC) -dumpmachine | cut -d- -f1))),avx2 avx512)
SIMD_FLAGS_avx2 := -mavx2 -mfma -mbmi -mbmi2
SIMD_FLAGS_avx512 := $(SIMD_FLAGS_avx2) -mavx512f -mavx512vl -mavx512dq -mavx512bw

ifeq ($(origin NVCC),undefined)
NVCC := $(firstword $(shell command -v nvcc) $(wildcard $(CUDA_HOME)/bin/nvcc /usr/local/cuda/bin/nvcc))
endif
ifneq ($(NVCC),)
# A card runs the code of any earlier minor version of its generation, and later ones the PTX.
CUDA_ARCH ?= $(filter 75 80 86 90 100 120,$(patsubst sm_%,%,$(shell $(NVCC) --list-gpu-code)))
# Toolkits from 12.8 on can pack the code a third smaller.
NVCC_PACKING := -Xfatbin -compress-all $(if $(findstring --compress-mode,$(shell $(NVCC) --help)),-compress-mode size)
NVCC_FLAGS = -std=c++17 -Ikernels -O3 -lineinfo $(NVCC_PACKING) $(if $(WERROR),-Werror all-warnings) \
  -Xptxas -warn-spills,-Werror \
  $(foreach arch,$(CUDA_ARCH),-gencode arch=compute_$(arch),code=sm_$(arch)) \
  -gencode arch=compute_$(lastword $(CUDA_ARCH)),code=compute_$(lastword $(CUDA_ARCH))
endif

LUA_MODULE_DIR ?= /usr/share/lua/5.4
