# 64-bit ARM, with Debian's g++-aarch64-linux-gnu.
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(triplet aarch64-linux-gnu)
# Kernels are compiled for the emulated processor, so it must be one that LLVM knows.
set(emulator qemu-aarch64 -cpu cortex-a72)
include(${CMAKE_CURRENT_LIST_DIR}/arm.cmake)
