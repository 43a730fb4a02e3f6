# Needs neither Qt nor the codecs, so it can be copied to a bare GPU host.
add_test_program(engine-tests SHARDS 2 LIBRARIES OpenCV::core OpenCV::imgproc)
