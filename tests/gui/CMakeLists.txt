if(NOT TARGET wavelens-gui)
    return()
endif()
find_package(Qt6 REQUIRED COMPONENTS Widgets Charts Test)

# Draws off screen, so it needs no display.
add_test_program(gui-tests SHARDS 2 LIBRARIES wavelens-gui Qt6::Charts Qt6::Test)
add_dependencies(gui-tests wavelens)
target_compile_options(gui-tests PRIVATE $<$<CONFIG:Release>:-O0>)
