if(WAVELENS_SANITIZE STREQUAL address)
    set(sanitizers -fsanitize=address,undefined,float-cast-overflow)
    # Checks as calls, not inline, compile faster.
    add_compile_options(-fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS --param=asan-instrumentation-with-call-threshold=0)
elseif(WAVELENS_SANITIZE STREQUAL thread)
    set(sanitizers -fsanitize=thread)
else()
    message(FATAL_ERROR "WAVELENS_SANITIZE must be address or thread")
endif()
# No warnings: the ordinary build checks them, and GCC sees false ones in instrumented code. Hidden inline functions keep
# a test's plain copy of one from replacing the checked copy.
add_compile_options(${sanitizers} -Og -g1 -w -fno-omit-frame-pointer $<$<COMPILE_LANGUAGE:CXX>:-fvisibility-inlines-hidden>)
add_link_options(${sanitizers})
