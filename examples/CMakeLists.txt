cmake_minimum_required(VERSION 3.22)
project(loam_examples LANGUAGES CXX)

if(NOT TARGET loam::loam)
  find_package(loam REQUIRED)
endif()

foreach(example IN ITEMS thrifty_forager sand_painter)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE loam::loam)
endforeach()
