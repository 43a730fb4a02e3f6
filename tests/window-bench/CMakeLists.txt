if(NOT TARGET gui-tests)
    return()
endif()
find_package(Qt6 REQUIRED COMPONENTS Widgets Test)

sources_under(window_bench_sources .)
add_executable(window-bench EXCLUDE_FROM_ALL ${window_bench_sources} ../gui/harness.cpp)
target_link_libraries(window-bench PRIVATE test-support wavelens-gui Qt6::Test)
target_compile_options(window-bench PRIVATE $<$<CONFIG:Release>:-O1>)
