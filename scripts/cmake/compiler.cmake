# The compiler settings that every Loam target shares.

# Nobody wants an unoptimised engine by accident. A project that includes this one keeps its own choice.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  add_compile_options(-O3 -DNDEBUG)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
include_directories(${PROJECT_SOURCE_DIR})

# A fused multiply-add rounds once where the models round twice.
set(loam_code_options -ffp-contract=off -fno-math-errno -fno-semantic-interposition)
add_compile_options(${loam_code_options})
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wold-style-cast
                    -Wnon-virtual-dtor -Wno-missing-field-initializers $<$<BOOL:${LOAM_WERROR}>:-Werror>)

# clang reports a deprecation inside libstdc++ 12's own stable_sort.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)

# SSSE3 adds compile time and nothing over SSE4; SVE vectors cannot be members of a struct.
add_compile_definitions("HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

if(LOAM_SANITIZE)
  add_compile_options(-fsanitize=${LOAM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${LOAM_SANITIZE})
endif()

if(LOAM_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# mimalloc replaces malloc for the whole process, so only executables take it, and never with a sanitizer.
function(loam_use_mimalloc executable)
  if(NOT LOAM_SANITIZE)
    find_package(mimalloc REQUIRED)
    target_link_libraries(${executable} PRIVATE mimalloc)
  endif()
endfunction()
