EMULATED_KERNEL_DIALECT := -x c++ -std=c++17 -include tests/emulator/shim.h
.PHONY: emulator
emulator:
