file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
add_library(loam_studies STATIC)
loam_unite(loam_studies studies LEVEL -Og ${sources})
target_link_libraries(loam_studies PUBLIC loam_outputs loam_bench PRIVATE nlohmann_json::nlohmann_json)
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(JOIN " " flags ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} ${loam_code_options})
target_compile_definitions(loam_studies PRIVATE
  "LOAM_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"" "LOAM_FLAGS=\"${flags}\"")

# Every build asks for the commit, and compiles this file again if that has changed.
set(commit_file ${CMAKE_CURRENT_BINARY_DIR}/commit.cpp)
add_custom_target(loam_commit BYPRODUCTS ${commit_file} COMMENT "Looking up the commit" VERBATIM COMMAND
  ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${commit_file} -P ${PROJECT_SOURCE_DIR}/scripts/cmake/commit.cmake)
target_sources(loam_studies PRIVATE ${commit_file})
add_dependencies(loam_studies loam_commit)
