# The tests. tests/run says which kind goes where.

TEST_FOLDERS := unit $(if $(NVCC),abi gpu emulator)
TEST_SOURCES := $(wildcard $(TEST_FOLDERS:%=tests/%/*_test.c))
TEST_PROGRAMS := $(TEST_SOURCES:%.c=$(BUILD)/%)
TEST_DEVICES ?= $(if $(NVCC),emulated) cpu

# A C test's own kernels, in a .cu file of the same name, are in the table `test_images`.
.SECONDEXPANSION:
$(BUILD)/tests/%_test: $(OBJ)/tests/%_test.c.o $(KERNEL_OBJECTS) \
    $$(addprefix $(OBJ)/,$$(addsuffix .image.o,$$(basename $$(wildcard tests/$$*_test.cu))))
	@mkdir -p $(@D) && echo "link $@"
	@$(LINK) $(call BUNDLED_LIBRARIES_AT,../../lib) -o $@ $^ -lcmocka -lm -ldl

CUDA_INCLUDES = $(patsubst %,-isystem %,$(wildcard $(dir $(realpath $(NVCC)))../include))
$(OBJ)/tests/abi/%.o: CPPFLAGS += $(CUDA_INCLUDES) -Werror=incompatible-pointer-types

$(OBJ)/%.image.o: $(OBJ)/%.fatbin
	@$(call embed,test_images,$(call by_file_name,$<))

.PHONY: test test-programs
test-programs: $(BUILD)/sbl $(TEST_PROGRAMS) $(if $(NVCC),emulator)

test: test-programs
	@tests/run $(BUILD) $(BUILD)/test-logs $(TEST_DEVICES)
