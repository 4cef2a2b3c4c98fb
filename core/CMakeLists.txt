find_package(hwy REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(loam_core STATIC ${sources})
target_link_libraries(loam_core PUBLIC hwy::hwy fmt::fmt PRIVATE PkgConfig::xxhash)
