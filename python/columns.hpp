#pragma once

#include <nanobind/nanobind.h>

#include <string>

#include "loam/world.hpp"

// What a world holds, copied into NumPy arrays that own their memory. Ids are signed, so that nobody is -1.
namespace loam::python {

nanobind::dict organism_columns(const World& world);
nanobind::dict state_columns_of(const World& world, const std::string& species);
nanobind::dict food_columns(const World& world);
// The rows of an observation, and of orders.
std::uint64_t population_of(const World& world, const std::string& species);
nanobind::dict observed_columns(World& world, const std::string& species, const Senses& senses);

// Of one dimension.
nanobind::object byte_array(const std::vector<std::uint8_t>& bytes);

}  // namespace loam::python
