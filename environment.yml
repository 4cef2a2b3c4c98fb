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
  # The command
  - mimalloc
  - cli11
  - nlohmann_json
  - libpng
  - zlib
  - libwebp-base
  - openmpi
  # The tests and benchmarks
  - gtest
  - gmock
  - rapidcheck
  - benchmark
