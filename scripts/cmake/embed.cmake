# Writes a source file that holds the built-in scenarios and matter, again whenever one of them changes.
function(loam_embed_built_ins output)
  set(matter_file ${PROJECT_SOURCE_DIR}/sim/settings/built_in_matter.toml)
  file(GLOB scenario_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/scenarios/*.toml)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${matter_file} ${scenario_files})

  file(READ ${matter_file} embedded_matter)
  foreach(file IN LISTS scenario_files)
    cmake_path(GET file STEM name)
    file(READ ${file} text)
    string(APPEND embedded_scenarios "\n{\"${name}\", R\"toml(${text})toml\"},")
  endforeach()
  configure_file(${PROJECT_SOURCE_DIR}/sim/settings/built_ins.cpp.in ${output} @ONLY)
endfunction()

# The same for the viewer's page.
function(loam_embed_page output)
  file(GLOB page_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/viewer/page/*.*)
  list(FILTER page_files INCLUDE REGEX "/[a-z-]+\\.(html|css|js|svg)$")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files})

  foreach(file IN LISTS page_files)
    cmake_path(GET file FILENAME name)
    file(READ ${file} text)
    string(APPEND embedded_files "\n{\"${name}\", R\"page(${text})page\"},")
  endforeach()
  configure_file(${PROJECT_SOURCE_DIR}/viewer/page_files.cpp.in ${output} @ONLY)
endfunction()
