# make            build build/sbl, and the emulated GPU beside it
# make deps       install the packages that are missing (Debian and Ubuntu)
# make demo       run the switch-point sweep on a generated graph
# make test       run the tests; on the emulated GPU too, if there is a CUDA toolkit
# make lint       check format, warnings and types; `make format` mends the format
# make bench      time sbl beside its peers
# make fuzz       fuzz each parser for FUZZ_SECONDS (600)
# make install    install under PREFIX (/usr/local) and DESTDIR; also `make uninstall` and `make deb`
# make docs       write docs/api.md from lib/api
# make dist       build build/dist, a folder that tests a GPU machine with no packages
#
# CUDA_ARCH=90 builds for one GPU generation, NVCC= builds without CUDA, SANITIZE=1 adds ASan and
# UBSan, and BUILD=DIR builds elsewhere.

.PHONY: all demo clean
all:

include mk/config.mk mk/deps.mk mk/build.mk mk/emulator.mk mk/test.mk mk/lint.mk mk/bench.mk \
        mk/fuzz.mk mk/dist.mk mk/install.mk

all: $(BUILD)/sbl emulator

demo: $(BUILD)/sbl
	$(BUILD)/sbl pagerank-switch-point

clean:
	rm -rf $(BUILD)
