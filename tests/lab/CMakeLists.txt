# Apart from engine-tests, because these need wavelens-worker beside them. They need neither Qt nor the codecs.
add_test_program(lab-tests LIBRARIES nlohmann_json::nlohmann_json)
add_dependencies(lab-tests wavelens-worker)
