# Looks for all that the library is built from, and says what to install if any is missing.

find_package(PkgConfig QUIET)
foreach(package IN ITEMS TBB hwy fmt tomlplusplus nlohmann_json)
  find_package(${package} QUIET)
endforeach()
if(PkgConfig_FOUND)
  pkg_check_modules(xxhash QUIET libxxhash)
  pkg_check_modules(zstd QUIET IMPORTED_TARGET GLOBAL libzstd)
  pkg_check_modules(png QUIET IMPORTED_TARGET GLOBAL libpng)
endif()
set(wanted PkgConfig TBB hwy fmt tomlplusplus nlohmann_json xxhash zstd png)
set(packages pkg-config libtbb-dev libhwy-dev libfmt-dev libtomlplusplus-dev nlohmann-json3-dev libxxhash-dev libzstd-dev libpng-dev)
if(LOAM_PYTHON)
  find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
  list(APPEND wanted Python)
  list(APPEND packages python3-dev)
endif()

set(missing "")
foreach(library package IN ZIP_LISTS wanted packages)
  if(NOT ${library}_FOUND)
    string(APPEND missing " ${package}")
  endif()
endforeach()
if(missing)
  message(FATAL_ERROR "Loam needs libraries that are not installed. On Debian:\n"
                      "  sudo apt-get install${missing}\n"
                      "Elsewhere, or without root, take them all from conda-forge with Loam's environment.yml:\n"
                      "  micromamba create -f environment.yml && micromamba activate loam")
endif()
