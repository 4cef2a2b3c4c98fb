cmake_minimum_required(VERSION 3.22)
project(loam VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "A deterministic 2D world of organisms and falling sand")

option(LOAM_TESTS "Build the tests" OFF)
option(LOAM_BENCHMARKS "Build the Google Benchmark suite" OFF)
option(LOAM_WERROR "Treat warnings as errors" OFF)
set(LOAM_SANITIZE "" CACHE STRING "What to pass to -fsanitize=, such as address,undefined or thread")

include(scripts/cmake/compiler.cmake)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)

add_subdirectory(core)
add_subdirectory(jobs)
add_subdirectory(sim)
if(LOAM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
