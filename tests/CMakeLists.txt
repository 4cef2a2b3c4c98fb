find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
add_executable(loam_tests main.cpp ${sources})
target_link_libraries(loam_tests PRIVATE loam_sim GTest::gmock rapidcheck_gtest)
# The engine under test is fully optimised; the tests themselves only need to compile quickly.
target_compile_options(loam_tests PRIVATE $<$<CONFIG:Release>:-O1>)
target_precompile_headers(loam_tests PRIVATE <gmock/gmock.h> <gtest/gtest.h>)
gtest_discover_tests(loam_tests DISCOVERY_MODE PRE_TEST)
