find_package(GIF REQUIRED)
pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET GLOBAL
    libtiff-4 libpng libjpeg libwebp libwebpdemux libwebpmux lcms2 zlib)

sources_under(io_sources .)
add_library(wavelens-io SHARED ${io_sources})
target_link_libraries(wavelens-io
    PUBLIC wavelens-engine
    PRIVATE PkgConfig::CODECS GIF::GIF nlohmann_json::nlohmann_json)
