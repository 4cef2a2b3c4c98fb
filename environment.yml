# Everything that Loam and its tests are built from, for a system without root or without the packages.
name: loam
channels: [conda-forge, nodefaults]
dependencies:
  - gcc
  - gxx
  - cmake
  - ninja
  - pkg-config
  # The library
  - tbb-devel
  - xxhash
  - libhwy
  - fmt
  - tomlplusplus
  - zstd
  - nlohmann_json
  - libpng
  - zlib
  # The command
  - mimalloc
  - cli11
  - libwebp-base
  - libmicrohttpd
  - openmpi
  # The Python package
  - python
  - pip
  # The tests and benchmarks
  - gtest
  - gmock
  - rapidcheck
  - benchmark
