# The baselines of docs/performance.md. They link nothing of Loam's.
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

add_custom_target(plain_loops)
foreach(loop sand matter organisms flock fields)
  add_executable(plain_${loop} ${loop}.cpp)
  set_target_properties(plain_${loop} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(plain_loops plain_${loop})
endforeach()
target_link_libraries(plain_organisms PRIVATE PkgConfig::xxhash)
