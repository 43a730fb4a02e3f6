find_package(OpenCL REQUIRED)

# A program that links it finds it before the real loader, which only the engine's library links.
sources_under(failing_sources .)
add_library(failing-opencl SHARED ${failing_sources})
target_include_directories(failing-opencl SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(failing-opencl PRIVATE ${CMAKE_DL_LIBS})
if(WAVELENS_SANITIZE STREQUAL address)
    # Preloaded, it also gets into the linker that PoCL starts, and must not bring ASan along.
    set_target_properties(failing-opencl PROPERTIES LINK_OPTIONS "")
endif()
