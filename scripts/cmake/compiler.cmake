# The compiler settings that every Loam target shares.

# Nobody wants an unoptimised engine by accident. A project that includes this one keeps its own choice.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  add_compile_options(-O3 -DNDEBUG)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
include_directories(${PROJECT_SOURCE_DIR})

# These follow a host's own flags and undo its -ffast-math. A fused multiply-add rounds once where the models
# round twice. They are one group, or CMake would drop those that the host has given earlier.
set(loam_code_options "-fno-fast-math -ffp-contract=off -fno-math-errno -fno-semantic-interposition")
add_compile_options("SHELL:${loam_code_options}")
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wold-style-cast
                    -Wnon-virtual-dtor -Wno-missing-field-initializers $<$<BOOL:${LOAM_WERROR}>:-Werror>)

# clang reports a deprecation inside libstdc++ 12's own stable_sort.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)

# The same instruction sets with every Highway. Others add compile time and nothing over these, and SVE vectors
# cannot be members of a struct. `scalar` is wanted even where the compiler may assume more.
add_compile_definitions(
  "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_SSE4|HWY_NEON|HWY_EMU128|HWY_SCALAR))"
  HWY_COMPILE_ALL_ATTAINABLE)

if(LOAM_SANITIZE)
  add_compile_options(-fsanitize=${LOAM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${LOAM_SANITIZE})
endif()

if(LOAM_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# Of an inline function's copies, the linker keeps the first. The engine must get its own, and not those of
# code that is optimised less.
function(loam_link_engine_first executable)
  target_link_options(${executable} PRIVATE LINKER:--whole-archive $<TARGET_FILE:loam_core> $<TARGET_FILE:loam_jobs>
                      $<TARGET_FILE:loam_sim> $<TARGET_FILE:loam_views> LINKER:--no-whole-archive)
endfunction()

# mimalloc replaces malloc for the whole process, so only executables take it, and never with a sanitizer.
function(loam_use_mimalloc executable)
  if(NOT LOAM_SANITIZE)
    find_package(mimalloc REQUIRED)
    target_link_libraries(${executable} PRIVATE mimalloc)
  endif()
endfunction()
