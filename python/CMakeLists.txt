execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# nanobind's own sources are not held to Loam's warnings.
get_directory_property(loam_options COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
nanobind_add_module(_engine STABLE_ABI NB_SUPPRESS_WARNINGS NOMINSIZE NOSTRIP)
target_compile_options(_engine PRIVATE ${loam_options})
loam_unite(_engine engine LEVEL -O2 ${sources})
target_link_libraries(_engine PRIVATE loam_views)
target_link_options(_engine PRIVATE LINKER:--exclude-libs,ALL)
install(TARGETS _engine DESTINATION loam COMPONENT python EXCLUDE_FROM_ALL)
set_target_properties(_engine PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/loam)

# With this folder on PYTHONPATH, the package works without being installed.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} loam/*.py)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/loam)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module} SYMBOLIC)
endforeach()
