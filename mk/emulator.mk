# The stand-ins for the CUDA driver, cuSPARSE, cuBLAS and NVRTC, and every .cu file compiled for them by g++.

EMULATOR := $(BUILD)/emulator
EMULATOR_SOURCES := $(filter-out %/cusparse.cpp %/cublas.cpp %/nvrtc.cpp,$(wildcard tests/emulator/*.cpp))
EMULATED_SOURCES := $(call in_kernels,*.cu) $(wildcard tests/*/*.cu)
EMULATED_KERNEL_DIALECT := -x c++ -std=c++17 -include tests/emulator/shim.h
# The thread sanitizer's instrumentation calls the emulator at every load and store. Its own
# library is not linked.
EMULATED_KERNEL_FLAGS := -fPIC -fno-plt -fno-exceptions -fvisibility=hidden -fno-gnu-unique \
  -fno-extern-tls-init -fsanitize=thread --param tsan-instrument-func-entry-exit=0
LINK_EMULATOR = $(CXX) -shared -Wl,-z,defs,-z,now,--gc-sections -static-libstdc++ -Wl,--exclude-libs,ALL

.PHONY: emulator
emulator: $(EMULATOR)/libcuda.so.1 $(EMULATOR)/libcusparse.so.12 $(EMULATOR)/libcublas.so.13 \
  $(EMULATOR)/libnvrtc.so.13 $(addprefix $(EMULATOR)/tests/emulator/,shim.h hooks.h) \
  $(addprefix $(EMULATOR)/kernels/,$(notdir $(EMULATED_SOURCES:.cu=.so)))

$(OBJ)/tests/emulator/%.cpp.o: tests/emulator/%.cpp $(OBJ)/flags
	@mkdir -p $(@D) && echo "c++  $<"
	@$(COMPILE_CXX) -fPIC -fvisibility=hidden -fcf-protection=none -c $< -o $@

$(EMULATOR)/libcuda.so.1: $(EMULATOR_SOURCES:%=$(OBJ)/%.o)
	@mkdir -p $(@D) && echo "link $@"
	@$(LINK_EMULATOR) -Wl,-soname,libcuda.so.1 -o $@ $^ -ldl

$(EMULATOR)/libcusparse.so.12: $(OBJ)/tests/emulator/cusparse.cpp.o $(EMULATOR)/libcuda.so.1
$(EMULATOR)/libcublas.so.13: $(OBJ)/tests/emulator/cublas.cpp.o $(EMULATOR)/libcuda.so.1
$(EMULATOR)/libnvrtc.so.13: $(OBJ)/tests/emulator/nvrtc.cpp.o $(EMULATOR)/libcuda.so.1
$(EMULATOR)/libcusparse.so.12 $(EMULATOR)/libcublas.so.13 $(EMULATOR)/libnvrtc.so.13:
	@$(LINK_EMULATOR) -Wl,-soname,$(@F) -o $@ $^

REAL_NVRTC = $(firstword $(wildcard $(addprefix $(dir $(realpath $(NVCC)))../lib,64/libnvrtc.so /libnvrtc.so)) libnvrtc.so)
NVRTC_STAND_IN_FLAGS = -DREAL_NVRTC='"$(REAL_NVRTC)"' -DKERNEL_FLAGS='"$(EMULATED_KERNEL_DIALECT) $(EMULATED_KERNEL_FLAGS)"'
$(OBJ)/tests/emulator/nvrtc.cpp.o: private CPPFLAGS += $(NVRTC_STAND_IN_FLAGS)

$(EMULATOR)/tests/emulator/%.h: tests/emulator/%.h
	@mkdir -p $(@D) && cp $< $@

$(OBJ)/%.emulated.o: %.cu $(OBJ)/flags
	@mkdir -p $(@D) && echo "c++  $< (emulated)"
	@$(COMPILE_CXX) -Wno-unknown-pragmas -Wno-shadow $(EMULATED_KERNEL_FLAGS) $(EMULATED_KERNEL_DIALECT) -c $< -o $@

define emulated_kernel_rule
$$(EMULATOR)/kernels/$(notdir $(1:.cu=.so)): $$(OBJ)/$(1:.cu=.emulated.o) $$(EMULATOR)/libcuda.so.1
	@mkdir -p $$(@D)
	@$$(LINK_EMULATOR) -o $$@ $$^
endef
$(foreach source,$(EMULATED_SOURCES),$(eval $(call emulated_kernel_rule,$(source))))
