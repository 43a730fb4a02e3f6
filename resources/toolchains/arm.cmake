# Shared by arm64.cmake and armhf.cmake, which set `triplet` and `emulator`. WAVELENS_SYSROOT is a folder with the
# board's development packages: `./dev cross` makes one, and a copy of the board's own root serves too.
if(NOT IS_DIRECTORY "${WAVELENS_SYSROOT}/usr/lib/${triplet}")
    message(FATAL_ERROR "Set WAVELENS_SYSROOT to a folder that holds usr/lib/${triplet}")
endif()
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES WAVELENS_SYSROOT)

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSROOT ${WAVELENS_SYSROOT})
set(CMAKE_C_COMPILER ${triplet}-gcc)
set(CMAKE_CXX_COMPILER ${triplet}-g++)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${CMAKE_SYSROOT})
set(ENV{PKG_CONFIG_LIBDIR} ${CMAKE_SYSROOT}/usr/lib/${triplet}/pkgconfig:${CMAKE_SYSROOT}/usr/share/pkgconfig)

# OpenCV needs BLAS and LAPACK, whose usual links are made only when their packages are installed.
set(libraries ${CMAKE_SYSROOT}/usr/lib/${triplet})
set(library_path ${libraries}:${libraries}/blas:${libraries}/lapack:${CMAKE_SYSROOT}/lib/${triplet})
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,-rpath-link,${library_path})
# PoCL is named, because under qemu a 32-bit program cannot list the folder of drivers on ext4.
set(CMAKE_CROSSCOMPILING_EMULATOR
    ${emulator} -L ${CMAKE_SYSROOT} -E LD_LIBRARY_PATH=${library_path} -E OCL_ICD_VENDORS=libpocl.so.2)

# The first silences notes on calling conventions of old compilers. The second lets 32 bits reach files over 2 GB.
set(CMAKE_CXX_FLAGS_INIT "-Wno-psabi -D_FILE_OFFSET_BITS=64")
