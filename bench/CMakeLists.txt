find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp report/*.cpp verify/*.cpp soak/*.cpp scale/*.cpp sweep/*.cpp)
add_library(loam_bench STATIC ${sources})
target_link_libraries(loam_bench PUBLIC loam_outputs PRIVATE nlohmann_json::nlohmann_json)
# Studies only watch the engine, so their own code need not be fast.
target_compile_options(loam_bench PRIVATE $<$<CONFIG:Release>:-O1>)
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(JOIN " " flags ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} ${loam_code_options})
set_source_files_properties(machine.cpp PROPERTIES COMPILE_DEFINITIONS
  "LOAM_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\";LOAM_FLAGS=\"${flags}\"")

if(LOAM_BENCHMARKS)
  find_package(benchmark REQUIRED)
  file(GLOB suite CONFIGURE_DEPENDS suite/*.cpp)
  add_executable(loam_benchmarks ${suite})
  set_target_properties(loam_benchmarks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(loam_benchmarks PRIVATE loam_bench benchmark::benchmark)
  loam_use_mimalloc(loam_benchmarks)
endif()
