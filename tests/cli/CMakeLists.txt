add_test_program(cli-tests LIBRARIES wavelens-io nlohmann_json::nlohmann_json)
add_dependencies(cli-tests wavelens-cli)
