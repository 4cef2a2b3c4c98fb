file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
add_library(loam_studies STATIC ${sources})
loam_unite_by_folder(loam_studies ${sources})
target_link_libraries(loam_studies PUBLIC loam_outputs loam_bench PRIVATE nlohmann_json::nlohmann_json)
# Studies only watch the engine, so their own code need not be fast.
target_compile_options(loam_studies PRIVATE $<$<CONFIG:Release>:-O1>)
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(JOIN " " flags ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} ${loam_code_options})
set_source_files_properties(machine.cpp PROPERTIES COMPILE_DEFINITIONS
  "LOAM_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\";LOAM_FLAGS=\"${flags}\"")
