find_package(GTest REQUIRED)

sources_under(support_sources support)
add_library(test-support STATIC ${support_sources})
target_link_libraries(test-support PUBLIC wavelens-process GTest::gmock GTest::gtest)
# An object of its own, which programs with another main() leave out.
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

set(test_seconds 1200)
if(WAVELENS_SANITIZE)
    set(test_seconds 3600)
endif()

# A test program made of the current folder's sources. It runs as SHARDS processes, not one for each case, since a
# process pays for opening the device and loading kernels.
function(add_test_program name)
    cmake_parse_arguments(ARG "" "SHARDS" "LIBRARIES" ${ARGN})
    sources_under(sources .)
    add_executable(${name} ${sources})
    target_link_libraries(${name} PRIVATE test-support ${ARG_LIBRARIES})
    if(NOT ARG_SHARDS)
        set(ARG_SHARDS 1)
    endif()
    foreach(number RANGE 1 ${ARG_SHARDS})
        math(EXPR index "${number} - 1")
        add_test(NAME ${name}-${number} COMMAND ${name} --gtest_brief=1)
        set_tests_properties(${name}-${number} PROPERTIES TIMEOUT ${test_seconds}
            ENVIRONMENT "GTEST_TOTAL_SHARDS=${ARG_SHARDS};GTEST_SHARD_INDEX=${index}")
    endforeach()
endfunction()

foreach(part engine io cli lab gui reliability bench window-bench fuzz)
    add_subdirectory(${part})
endforeach()
if(WAVELENS_SANITIZE STREQUAL thread)
    add_subdirectory(sanitizers)
endif()

# For ./dev lint, which names the headers: each is compiled alone, to show that it includes what it uses.
if(WAVELENS_HEADERS)
    foreach(header IN LISTS WAVELENS_HEADERS)
        file(CONFIGURE OUTPUT headers/${header}.cpp CONTENT "#include \"${header}\"\n")
        list(APPEND header_units ${CMAKE_CURRENT_BINARY_DIR}/headers/${header}.cpp)
    endforeach()
    add_library(each-header OBJECT ${header_units})
    target_compile_options(each-header PRIVATE -O0)
    target_link_libraries(each-header PRIVATE PkgConfig::PDF)
    foreach(target wavelens-engine wavelens-io wavelens-gui engine-tests gui-tests)
        target_include_directories(each-header SYSTEM PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
    endforeach()
endif()
