find_package(tomlplusplus REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(pictures REQUIRED IMPORTED_TARGET GLOBAL spng libwebp)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)

include(${PROJECT_SOURCE_DIR}/scripts/cmake/embed.cmake)
loam_embed_built_ins(${CMAKE_CURRENT_BINARY_DIR}/built_ins.cpp)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(loam_sim STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/built_ins.cpp)
target_include_directories(loam_sim PUBLIC include)
target_link_libraries(loam_sim PUBLIC loam_jobs PRIVATE tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json
                                                        PkgConfig::pictures PkgConfig::zstd)
