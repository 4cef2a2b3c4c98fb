file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(loam_core STATIC ${sources})
target_link_libraries(loam_core PUBLIC hwy::hwy fmt::fmt)
target_include_directories(loam_core SYSTEM PRIVATE ${xxhash_INCLUDEDIR})
