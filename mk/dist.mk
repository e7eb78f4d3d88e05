# A folder that tests and benchmarks a GPU machine that has no packages and no network. Built for sm_90 alone, it
# must stay under 50 MB.

$(OBJ)/bundled-sbl: private LDFLAGS += $(call BUNDLED_LIBRARIES_AT,lib)

.PHONY: dist test-dist
dist: test-programs $(OBJ)/bundled-sbl
	@$(if $(NVCC),,echo "make dist needs the CUDA toolkit" >&2; false)
	@sh tests/dist/assemble.sh $(BUILD) $(LUA_MODULE_DIR) $(if $(filter-out 90,$(CUDA_ARCH)),,50)

# Needs root, for debootstrap and chroot.
test-dist: dist
	@sh mk/install-packages.sh debootstrap
	@sh tests/dist/try-in-bare-root.sh $(BUILD)
