find_package(Qt6 REQUIRED COMPONENTS Widgets Test)

# Apart from gui-tests, because these have two devices and an OpenCL that can fail.
add_test_program(window-stress-tests LIBRARIES failing-opencl wavelens-gui Qt6::Test)
target_sources(window-stress-tests PRIVATE ${PROJECT_SOURCE_DIR}/tests/gui/harness.cpp)
target_compile_options(window-stress-tests PRIVATE $<$<CONFIG:Release>:-O0>)
add_dependencies(window-stress-tests wavelens-cli)
