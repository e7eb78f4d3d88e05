# The emulated GPU: stand-ins for the CUDA driver, cuSPARSE, cuBLAS and NVRTC, and every .cu file compiled by g++.

EMULATOR := $(BUILD)/emulator
STAND_INS := cusparse cublas nvrtc
EMULATOR_SOURCES := $(filter-out $(STAND_INS:%=emulator/%.cpp),$(wildcard emulator/*.cpp))
EMULATED_KERNEL_DIALECT := -x c++ -std=c++17 -include emulator/shim.h
# The thread sanitizer's instrumentation calls the emulator at every load and store. Its own library is not linked.
# A load is known by its return address, so g++ must not make two copies of one for lanes that take different paths.
EMULATED_KERNEL_FLAGS := -fPIC -fno-plt -fvisibility=hidden -fno-gnu-unique -fno-extern-tls-init \
  -fsanitize=thread --param tsan-instrument-func-entry-exit=0 -fno-thread-jumps -fno-tree-ch -fno-tree-pre \
  -fno-optimize-sibling-calls -fno-crossjumping -fno-tree-tail-merge
LINK_EMULATOR = $(CXX) -shared -Wl,-z,defs,-z,now,--gc-sections -static-libstdc++ -Wl,--exclude-libs,ALL

emulated = $(addprefix $(EMULATOR)/kernels/,$(notdir $(1:.cu=.so)))
# What is installed. The kernels of the tests are not.
EMULATOR_FILES := $(EMULATOR)/libcuda.so.1 $(STAND_INS:%=$(EMULATOR)/%.so) \
  $(addprefix $(EMULATOR)/emulator/,shim.h hooks.h) $(call emulated,$(call in_kernels,*.cu))

.PHONY: emulator
emulator: $(EMULATOR_FILES)

$(OBJ)/emulator/%.cpp.o: emulator/%.cpp $(OBJ)/flags
	@mkdir -p $(@D) && echo "c++  $<"
	@$(COMPILE_CXX) -fPIC -fvisibility=hidden -fcf-protection=none -c $< -o $@

$(EMULATOR)/libcuda.so.1: $(EMULATOR_SOURCES:%=$(OBJ)/%.o)
	@mkdir -p $(@D) && echo "link $@"
	@$(LINK_EMULATOR) -Wl,-soname,libcuda.so.1 -o $@ $^ -ldl

# A stand-in is one file, or one folder.
define stand_in_rule
$$(EMULATOR)/$(1).so: $(patsubst %,$(OBJ)/%.o,$(wildcard emulator/$(1).cpp emulator/$(1)/*.cpp)) $$(EMULATOR)/libcuda.so.1
	@$$(LINK_EMULATOR) -o $$@ $$^
endef
$(foreach name,$(STAND_INS),$(eval $(call stand_in_rule,$(name))))

NVRTC_STAND_IN_FLAGS = -DKERNEL_FLAGS='"$(EMULATED_KERNEL_DIALECT) $(EMULATED_KERNEL_FLAGS)"'
$(OBJ)/emulator/nvrtc.cpp.o: private CPPFLAGS += $(NVRTC_STAND_IN_FLAGS)

$(EMULATOR)/emulator/%.h: emulator/%.h
	@mkdir -p $(@D) && cp $< $@

$(OBJ)/%.emulated.o: %.cu $(OBJ)/flags
	@mkdir -p $(@D) && echo "c++  $< (emulated)"
	@$(COMPILE_CXX) -Wno-unknown-pragmas -Wno-shadow $(EMULATED_KERNEL_FLAGS) $(EMULATED_KERNEL_DIALECT) -c $< -o $@

define emulated_kernel_rule
$(call emulated,$(1)): $$(OBJ)/$(1:.cu=.emulated.o) $$(EMULATOR)/libcuda.so.1
	@mkdir -p $$(@D)
	@$$(LINK_EMULATOR) -o $$@ $$^
endef
$(foreach source,$(call in_kernels,*.cu) $(wildcard tests/*/*.cu),$(eval $(call emulated_kernel_rule,$(source))))
