cmake_minimum_required(VERSION 3.22)
project(Wavelens VERSION 0.1.0 LANGUAGES C CXX)

option(WAVELENS_GUI "Build the Qt window" ON)
option(WAVELENS_TESTS "Build the tests and benchmarks" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

# Declarations name only the fields that they need, which is all that the one warning left out would flag.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
include_directories(${PROJECT_SOURCE_DIR})

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# OpenCV's own CMake package needs every one of its modules installed, so the few that we use are found directly.
find_path(OPENCV_INCLUDE_DIR opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
function(import_opencv module)
    find_library(OPENCV_${module}_LIBRARY opencv_${module} REQUIRED)
    add_library(OpenCV::${module} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(OpenCV::${module} PROPERTIES
        IMPORTED_LOCATION ${OPENCV_${module}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${OPENCV_INCLUDE_DIR})
endfunction()
import_opencv(core)
import_opencv(imgproc)

# Sets `variable` to every .cpp file under the given folders.
function(sources_under variable)
    list(TRANSFORM ARGN APPEND "/*.cpp")
    file(GLOB_RECURSE found CONFIGURE_DEPENDS ${ARGN})
    set(${variable} ${found} PARENT_SCOPE)
endfunction()

add_subdirectory(kernels)
add_subdirectory(engine)
if(WAVELENS_GUI AND EXISTS ${PROJECT_SOURCE_DIR}/gui/CMakeLists.txt)
    add_subdirectory(gui)
endif()
if(WAVELENS_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
