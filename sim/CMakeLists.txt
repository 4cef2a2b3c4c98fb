include(${PROJECT_SOURCE_DIR}/scripts/cmake/embed.cmake)
loam_embed_built_ins(${CMAKE_CURRENT_BINARY_DIR}/built_ins.cpp)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
file(GLOB settings RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} settings/*.cpp)
file(GLOB state RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} state/*.cpp)
list(REMOVE_ITEM sources ${settings} ${state})
set(third_party tomlplusplus::tomlplusplus PkgConfig::zstd PkgConfig::png)

add_library(loam_sim STATIC ${CMAKE_CURRENT_BINARY_DIR}/built_ins.cpp)
loam_unite(loam_sim state LEVEL -O2 ${state})
loam_unite(loam_sim settings LEVEL -O1 ${settings})
loam_unite_by_folder(loam_sim ${sources})
target_precompile_headers(loam_sim PRIVATE <fmt/format.h> <algorithm> <atomic> <chrono> <cmath> <filesystem> <functional>
                                           <map> <memory> <optional> <span> <variant> <vector>)
target_include_directories(loam_sim PUBLIC include)
target_link_libraries(loam_sim PUBLIC loam_jobs PRIVATE ${third_party})

# What other projects link. It is shared so that they need no development package but Loam's own.
# Public structs may grow in any minor version, so the SONAME holds that. tests/project/abi_test.cpp checks it.
add_library(loam_library SHARED $<TARGET_OBJECTS:loam_sim> $<TARGET_OBJECTS:loam_views>)
add_library(loam::loam ALIAS loam_library)
set_target_properties(loam_library PROPERTIES OUTPUT_NAME loam EXPORT_NAME loam VERSION ${PROJECT_VERSION}
                                              SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(loam_library PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(loam_library PUBLIC cxx_std_20)
# A controller is part of the simulation, so it must round as the engine does.
target_compile_options(loam_library INTERFACE -ffp-contract=off)
# The library keeps its own copies of inline functions, since a host's may be compiled with -ffast-math.
target_link_options(loam_library PRIVATE LINKER:-Bsymbolic-functions)
target_link_libraries(loam_library PRIVATE loam_jobs ${third_party})
