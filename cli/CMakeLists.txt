find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(loam ${sources})
set_target_properties(loam PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(loam PRIVATE loam_bench CLI11::CLI11)
loam_use_mimalloc(loam)
# Parsing a command line takes no time, but optimising CLI11 does.
set_source_files_properties(parser.cpp PROPERTIES COMPILE_OPTIONS -O0)
