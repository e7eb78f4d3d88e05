# The tests. tests/run says which kind goes where.

TEST_FOLDERS := unit $(if $(NVCC),abi gpu emulator)
TEST_SOURCES := $(wildcard $(TEST_FOLDERS:%=tests/%/*_test.c))
TEST_PROGRAMS := $(TEST_SOURCES:%.c=$(BUILD)/%)
TEST_DEVICES ?= $(if $(NVCC),emulated) cpu
MOCK_NVML := $(BUILD)/tests/mocks/libnvidia-ml.so.1

# A C test's own kernels, in a .cu file of the same name, are in the table `test_images`.
.SECONDEXPANSION:
$(BUILD)/tests/%_test: $(OBJ)/tests/%_test.c.o $(OBJ)/test_kernels.a \
    $$(addprefix $(OBJ)/,$$(addsuffix .image.o,$$(basename $$(wildcard tests/$$*_test.cu))))
	@mkdir -p $(@D) && echo "link $@"
	@$(LINK) $(call BUNDLED_LIBRARIES_AT,../../lib) -o $@ $^ -lcmocka $(LIBRARIES)

# The tests take only what they use, and one small image in place of all, which keeps build/dist small.
$(OBJ)/test_kernels.a: $(filter-out %/cuda_images.o,$(KERNEL_OBJECTS)) $(OBJ)/test_cuda_images.o
	@rm -f $@ && $(AR) qcs $@ $^

$(OBJ)/test_cuda_images.o: $(if $(NVCC),$(OBJ)/kernels/measure/harness.fatbin) mk/embed.sh
	@$(call embed,sbl_cuda_images,$(call by_file_name,$(filter %.fatbin,$^)))

CUDA_INCLUDES = $(patsubst %,-isystem %,$(wildcard $(dir $(realpath $(NVCC)))../include))
$(OBJ)/tests/abi/%.o: CPPFLAGS += $(CUDA_INCLUDES) -Werror=incompatible-pointer-types

$(OBJ)/%.image.o: $(OBJ)/%.fatbin
	@$(call embed,test_images,$(call by_file_name,$<))

$(MOCK_NVML): $(OBJ)/flags tests/support/mock_nvml.c
	@mkdir -p $(@D) && $(CC) $(C_DIALECT) -Ikernels $(WARNINGS) -fPIC -shared tests/support/mock_nvml.c -o $@

.PHONY: test test-programs
test-programs: all $(TEST_PROGRAMS) $(MOCK_NVML) $(if $(NVCC),$(call emulated,$(wildcard tests/*/*.cu)))

test: test-programs
	@tests/run $(BUILD) $(BUILD)/test-logs $(TEST_DEVICES)
