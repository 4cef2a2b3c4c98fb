#pragma once

#include <cstdint>

namespace loam::test {

// How often this process has called operator new.
std::uint64_t allocation_count();

}  // namespace loam::test
