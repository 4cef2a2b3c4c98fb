find_package(TBB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(loam_jobs STATIC ${sources})
target_link_libraries(loam_jobs PUBLIC loam_core PRIVATE TBB::tbb)
