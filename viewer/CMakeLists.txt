# Debian builds cpp-httplib as a library. conda-forge leaves it a header, and so does its source.
if(NOT LOAM_HTTPLIB_FOLDER)
  pkg_check_modules(http QUIET IMPORTED_TARGET cpp-httplib libcrypto)  # The header of Debian 13 calls the latter.
endif()
if(NOT TARGET PkgConfig::http)
  find_path(LOAM_HTTPLIB_FOLDER httplib.h)
  if(NOT LOAM_HTTPLIB_FOLDER)
    message(FATAL_ERROR "The loam command needs cpp-httplib. On Debian: sudo apt-get install libcpp-httplib-dev")
  endif()
endif()

loam_embed_page(${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
add_library(loam_viewer STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp)
target_link_libraries(loam_viewer PUBLIC loam_outputs nlohmann_json::nlohmann_json)
if(TARGET PkgConfig::http)
  target_link_libraries(loam_viewer PRIVATE PkgConfig::http)
else()
  target_include_directories(loam_viewer SYSTEM PRIVATE ${LOAM_HTTPLIB_FOLDER})
endif()

list(REMOVE_ITEM sources server.cpp)
loam_unite_by_folder(loam_viewer ${sources})
target_compile_options(loam_viewer PRIVATE $<$<CONFIG:Release>:-O2>)
