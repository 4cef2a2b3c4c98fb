# A unity build. Most of a file's compile time goes to the templates in its headers, which a unit instantiates once.
# CMake's own cannot hold Highway kernels, since each includes itself again for every instruction set.
set(CMAKE_UNITY_BUILD OFF)

# g++ collects its garbage from 256 MB on, which a unit soon passes. Where there is memory to spare, it waits
# until it holds a quarter of a core's share, or 2 GB: twice this many kilobytes. The code is the same.
cmake_host_system_information(RESULT loam_host QUERY TOTAL_PHYSICAL_MEMORY NUMBER_OF_LOGICAL_CORES)
list(JOIN loam_host " * 1024 / 8 / " loam_compiler_heap)
math(EXPR loam_compiler_heap "${loam_compiler_heap}")
if(loam_compiler_heap GREATER 1048576)
  set(loam_compiler_heap 1048576)
endif()

# loam_unite(TARGET NAME [LEVEL -O1] SOURCE...) adds the sources as one translation unit, within which file-local
# names must differ. LEVEL replaces a release's -O3, for code in which little time is spent.
function(loam_unite target name)
  cmake_parse_arguments(PARSE_ARGV 2 unit "" LEVEL "")
  set(sources ${unit_UNPARSED_ARGUMENTS})
  if(LOAM_UNITY)
    set(unit ${CMAKE_CURRENT_BINARY_DIR}/units/${name}.cpp)
    set(kernels "")
    set(others "")
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source)
      file(STRINGS ${source} is_kernel REGEX "hwy/foreach_target\\.h")
      if(is_kernel)
        string(APPEND kernels "#include \"${source}\"\n")
      else()
        string(APPEND others "#include \"${source}\"\n")
      endif()
    endforeach()
    set(text "${others}")
    if(kernels)
      # Each kernel names itself as the file to include again, so the unit takes that name back.
      set(again "#undef HWY_TARGET_INCLUDE\n#define HWY_TARGET_INCLUDE \"${unit}\"\n")
      set(text "${again}#include <hwy/foreach_target.h>\n${kernels}${again}#if HWY_ONCE\n${others}#endif\n")
    endif()
    file(CONFIGURE OUTPUT ${unit} CONTENT "@text@" @ONLY)
    set(sources ${unit})
    # g++ takes the sources for headers, and objects to members of a type from an anonymous namespace.
    set(gnu_options -Wno-subobject-linkage)
    if(loam_compiler_heap GREATER 131072)
      list(APPEND gnu_options --param=ggc-min-heapsize=${loam_compiler_heap})
    endif()
    if(NOT unit_LEVEL)
      # It also stops inlining once a large unit has grown by 40%, which no source alone would have met.
      list(APPEND gnu_options --param=inline-unit-growth=100)
    endif()
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
      set_property(SOURCE ${unit} PROPERTY COMPILE_OPTIONS ${gnu_options})
    endif()
  endif()
  target_sources(${target} PRIVATE ${sources})
  if(unit_LEVEL)
    set_property(SOURCE ${sources} APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:${unit_LEVEL}>)
    # g++ 12 may crash on headers that were precompiled at another level.
    set_property(SOURCE ${sources} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
  endif()
endfunction()

# loam_unite_by_folder(TARGET SOURCE...) makes a unit of each folder. The paths are relative.
function(loam_unite_by_folder target)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${target}/${folder}" name)
    list(APPEND ${name}_sources ${source})
    list(APPEND names ${name})
  endforeach()
  list(REMOVE_DUPLICATES names)
  foreach(name IN LISTS names)
    loam_unite(${target} ${name} ${${name}_sources})
  endforeach()
endfunction()
