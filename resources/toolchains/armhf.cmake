# 32-bit ARMv7 with hardware floating point, with Debian's g++-arm-linux-gnueabihf.
set(CMAKE_SYSTEM_PROCESSOR armv7l)
set(triplet arm-linux-gnueabihf)
set(emulator qemu-arm -cpu cortex-a15)
include(${CMAKE_CURRENT_LIST_DIR}/arm.cmake)
