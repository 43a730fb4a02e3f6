add_test_program(io-tests LIBRARIES wavelens-io PkgConfig::CODECS)
