find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp support/*.cpp)
if(NOT LOAM_BENCHMARKS)
  list(REMOVE_ITEM sources bench/plain_loops_test.cpp)
endif()
add_executable(loam_tests main.cpp)
if(LOAM_LARGE_TEST_UNITS)
  # These are the units of scripts/lint, so file-local names already differ within them.
  set(of_sim ${sources})
  list(FILTER of_sim INCLUDE REGEX ^sim/)
  list(FILTER sources EXCLUDE REGEX ^sim/)
  loam_unite(loam_tests of_sim ${of_sim})
  loam_unite(loam_tests of_the_rest ${sources})
else()
  loam_unite_by_folder(loam_tests ${sources})
endif()
target_link_libraries(loam_tests PRIVATE loam_studies loam_viewer GTest::gmock rapidcheck_gtest TBB::tbb nlohmann_json::nlohmann_json PkgConfig::png)
loam_link_engine_first(loam_tests)
add_library(failing_system MODULE faults/failing_system.cpp)
add_dependencies(loam_tests loam loam_without_mpi failing_system)
if(LOAM_BENCHMARKS)
  add_dependencies(loam_tests plain_loops)
endif()
target_compile_definitions(loam_tests PRIVATE LOAM_SOURCE_DIR="${PROJECT_SOURCE_DIR}" LOAM_BINARY_DIR="${PROJECT_BINARY_DIR}"
                                              LOAM_SONAME="$<TARGET_SONAME_FILE_NAME:loam_library>"
                                              LOAM_FAILING_SYSTEM="$<TARGET_FILE:failing_system>")
# The engine under test is fully optimised; the tests themselves only need to compile quickly.
target_compile_options(loam_tests PRIVATE $<$<CONFIG:Release>:-O0>)
target_precompile_headers(loam_tests PRIVATE <gmock/gmock.h> <gtest/gtest.h> <fmt/format.h> <nlohmann/json.hpp> <filesystem>)

set(discovery DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)
gtest_discover_tests(loam_tests TEST_FILTER -*Soak* ${discovery})
# AddressSanitizer holds freed memory back, which a soak sees as growth.
gtest_discover_tests(loam_tests TEST_FILTER *Soak* ${discovery} ENVIRONMENT ASAN_OPTIONS=quarantine_size_mb=0)

add_test(NAME Example.ThriftyForager COMMAND thrifty_forager)
add_test(NAME Example.SandPainter COMMAND sand_painter)

add_executable(every_function release/every_function.cpp)
target_link_libraries(every_function PRIVATE loam::loam)
add_test(NAME Release010.AProgramOfItsPublicInterfaceKeepsItsResults
         COMMAND every_function ${CMAKE_CURRENT_SOURCE_DIR}/data every_function.loam)

# scripts/try-packages builds it inside another project.
add_executable(print_hash EXCLUDE_FROM_ALL host/print_hash.cpp)
target_link_libraries(print_hash PRIVATE loam::loam)

add_executable(planted_race race/planted_race.cpp)
target_link_libraries(planted_race PRIVATE loam_jobs)

if(LOAM_PYTHON)
  file(GLOB python_tests CONFIGURE_DEPENDS python/test_*.py viewer/test_*.py)
  find_program(LOAM_CHROMIUM NAMES chromium-headless-shell chromium)
  if(NOT LOAM_CHROMIUM)
    message(WARNING "There is no chromium on the path, so the viewer's page goes untested.")
    list(FILTER python_tests EXCLUDE REGEX "/test_page[a-z_]*\\.py$")
  endif()
  # pip compiles no module, so the tests share the bytecode of those that they import.
  set(environment PYTHONPYCACHEPREFIX=set:${PROJECT_BINARY_DIR}/bytecode PYTHONDONTWRITEBYTECODE=unset:
                  PYTHONPATH=set:${PROJECT_BINARY_DIR}/python PATH=path_list_prepend:${PROJECT_BINARY_DIR})
  foreach(file IN LISTS python_tests)
    cmake_path(GET file STEM name)
    add_test(NAME Python.${name} COMMAND ${Python_EXECUTABLE} -m pytest --quiet ${file})
    # A cost starts these first. They are long, and at the end one would run alone.
    set_tests_properties(Python.${name} PROPERTIES TIMEOUT 600 COST 60 ENVIRONMENT_MODIFICATION "${environment}")
  endforeach()
endif()
