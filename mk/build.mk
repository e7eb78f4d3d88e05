# build/sbl, and the kernel library within it.

OBJ := $(BUILD)/obj
in_kernels = $(wildcard kernels/*/$(1) kernels/*/*/$(1))
SIMD_SOURCES := $(call in_kernels,*_simd.c)
TYPED_SOURCES := $(call in_kernels,*_typed.c)
DTYPES := f64 f32 i32 i64 u8
KERNEL_SOURCES := $(filter-out $(SIMD_SOURCES) $(TYPED_SOURCES),$(call in_kernels,*.c) $(call in_kernels,*.cpp))
CUDA_SOURCES := $(if $(NVCC),$(call in_kernels,*.cu))
MODULES := $(sort $(shell find lib/sbl -name '*.lua'))
# What a script's kernels are compiled with.
USER_HEADERS := $(addprefix kernels/,core/portable.h parallel/atomics.h cuda/kernel.cuh) \
  $(sort $(wildcard kernels/heap/*.h kernels/heap/*.cuh kernels/user/*.h))
REFERENCE := $(sort $(wildcard lib/api/*.lua))
RECIPES := $(sort $(wildcard scripts/*.lua))

KERNEL_OBJECTS := $(KERNEL_SOURCES:%=$(OBJ)/%.o) $(OBJ)/cuda_images.o \
  $(foreach level,$(SIMD_LEVELS),$(foreach bits,32 64,$(SIMD_SOURCES:%=$(OBJ)/%.$(level)_$(bits).o)) \
    $(foreach dtype,$(DTYPES),$(TYPED_SOURCES:%=$(OBJ)/%.$(level)_$(dtype).o)))
HOST_OBJECTS := $(patsubst %,$(OBJ)/%.o,$(wildcard bindings/*.c runtime/*.c)) $(OBJ)/modules.o \
  $(OBJ)/recipes.o $(OBJ)/headers.o $(OBJ)/reference.o

# -E exports Lua's symbols, so that C modules load.
$(BUILD)/sbl $(OBJ)/bundled-sbl: $(HOST_OBJECTS) $(KERNEL_OBJECTS)
	@echo "link $@"
	@$(LINK) -Wl,-E -o $@ $^ $$(pkg-config --libs $(PACKAGES)) $(LIBRARIES)

# Changing a flag, or adding or removing an embedded file, rebuilds what depends on it.
remember = mkdir -p $(@D) && echo '$(1)' | cmp -s - $@ || echo '$(1)' > $@
.PHONY: always
$(OBJ)/flags: always | $(DEPS_FIRST)
	@$(call remember,$(CC) $(CXX) $(CFLAGS) $(CXXFLAGS) $(WARNINGS) $(SANITIZERS))
$(OBJ)/cuda_flags: always | $(DEPS_FIRST)
	@$(call remember,$(NVCC) $(NVCC_FLAGS))
$(OBJ)/embedded_names: always | $(DEPS_FIRST)
	@$(call remember,$(MODULES) $(RECIPES) $(REFERENCE) $(USER_HEADERS) $(CUDA_SOURCES))

$(OBJ)/%.c.o: %.c $(OBJ)/flags
	@mkdir -p $(@D) && echo "cc   $<"
	@$(COMPILE_C) -c $< -o $@

# Without exceptions, and with the archive in LIBRARIES, no C++ library is needed at run time.
$(OBJ)/%.cpp.o: %.cpp $(OBJ)/flags
	@mkdir -p $(@D) && echo "c++  $<"
	@$(COMPILE_CXX) $(SANITIZERS) -fno-exceptions -fno-rtti -c $< -o $@

# The loops say where they want vectors; the compiler's own attempts on gathers are slower.
define simd_rule
$$(OBJ)/%.$(1)_$(2).o: % $$(OBJ)/flags
	@mkdir -p $$(@D) && echo "cc   $$< ($(1), f$(2))"
	@$$(COMPILE_C) $$(SIMD_FLAGS_$(1)) -fno-tree-vectorize -ffp-contract=fast -DSBL_LEVEL=$(1) -DSBL_REAL_BITS=$(2) -c $$< -o $$@
endef
$(foreach level,$(SIMD_LEVELS),$(foreach bits,32 64,$(eval $(call simd_rule,$(level),$(bits)))))

define typed_rule
$$(OBJ)/%.$(1)_$(2).o: % $$(OBJ)/flags
	@mkdir -p $$(@D) && echo "cc   $$< ($(1), $(2))"
	@$$(COMPILE_C) $$(SIMD_FLAGS_$(1)) -g1 -fpeel-loops -fno-math-errno -fno-trapping-math -DSBL_LEVEL=$(1) -DSBL_TYPE=$(2) -c $$< -o $$@
endef
$(foreach level,$(SIMD_LEVELS),$(foreach dtype,$(DTYPES),$(eval $(call typed_rule,$(level),$(dtype)))))

# No kernel may use local memory, but CUDA's sine and cosine do for huge angles.
$(OBJ)/%.fatbin: %.cu $(OBJ)/cuda_flags
	@mkdir -p $(@D) && echo "nvcc $<"
	@$(NVCC) $(NVCC_FLAGS) $(if $(findstring /mathematics.cu,$<),,-Xptxas -warn-lmem-usage) -MMD -MP -MF $@.d -MT $@ -fatbin $< -o $@

# $(call embed,TABLE,NAME=FILE ...)
embed = sh mk/embed.sh $(1) $(2) | $(CC) -Ikernels -x c -c - -o $@
by_file_name = $(foreach file,$(1),$(basename $(notdir $(file)))=$(file))
# Older systems install these for Lua 5.3 only; the files are the same.
packaged_module = $(firstword $(wildcard $(LUA_MODULE_DIR)/$(1).lua \
  /usr/share/lua/5.3/$(1).lua) $(LUA_MODULE_DIR)/$(1).lua)
module_name = $(subst /,.,$(patsubst %/init,%,$(1:lib/%.lua=%)))

$(OBJ)/cuda_images.o: $(CUDA_SOURCES:%.cu=$(OBJ)/%.fatbin) $(OBJ)/embedded_names mk/embed.sh
	@$(call embed,sbl_cuda_images,$(call by_file_name,$(filter %.fatbin,$^)))

$(OBJ)/recipes.o: $(RECIPES) $(OBJ)/embedded_names mk/embed.sh
	@$(call embed,sbl_recipes,$(call by_file_name,$(RECIPES)))

$(OBJ)/reference.o: $(REFERENCE) $(OBJ)/embedded_names mk/embed.sh
	@$(call embed,sbl_reference,$(call by_file_name,$(REFERENCE)))

$(OBJ)/headers.o: $(USER_HEADERS) $(OBJ)/embedded_names mk/embed.sh
	@$(call embed,sbl_headers,$(foreach file,$(USER_HEADERS),$(file:kernels/%=%)=$(file)))

$(OBJ)/modules.o: $(MODULES) $(OBJ)/embedded_names mk/embed.sh
	@$(call embed,sbl_modules,$(foreach file,$(MODULES),$(call module_name,$(file))=$(file)) \
	  $(call by_file_name,$(call packaged_module,argparse) $(call packaged_module,dkjson)))

-include $(shell find $(OBJ) -name '*.d' 2>/dev/null)
