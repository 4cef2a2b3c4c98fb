file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(loam_sim STATIC ${sources})
target_include_directories(loam_sim PUBLIC include)
target_link_libraries(loam_sim PUBLIC loam_jobs)
