find_package(nlohmann_json REQUIRED)
pkg_check_modules(pictures REQUIRED IMPORTED_TARGET GLOBAL libpng libwebp)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(loam_outputs STATIC ${sources})
target_link_libraries(loam_outputs PUBLIC loam_sim PRIVATE nlohmann_json::nlohmann_json PkgConfig::pictures)
