#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstddef>
#include <utility>

namespace loam::python {

// Memory that belongs to the capsule. When that goes, it is kept for a later array: a loop that observes
// would otherwise spend a quarter of its time getting the same pages from the system again. It needs the GIL.
std::pair<void*, nanobind::capsule> take_memory(std::size_t bytes);

// A NumPy array of one dimension, which is yet to be filled.
template <class Number>
struct NewArray {
  explicit NewArray(std::size_t size) {
    const auto [memory, owner] = take_memory(size * sizeof(Number));
    numbers = static_cast<Number*>(memory);
    array = nanobind::ndarray<nanobind::numpy, Number>(numbers, {size}, owner).cast();
  }

  Number* numbers;
  nanobind::object array;
};

}  // namespace loam::python
