add_test_program(failure-tests LIBRARIES failing-opencl wavelens-io)
add_dependencies(failure-tests wavelens-cli)
