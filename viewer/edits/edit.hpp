#pragma once

#include <cstdint>
#include <string>

#include "loam/world.hpp"
#include "viewer/edits/json_fields.hpp"

namespace loam::viewer {

enum class Tool : std::uint8_t { paint, erase, food, organisms, parameter, field };

// What a round brush or a parameter's slider does between two ticks. Stored edits must replay for ever, so
// what each does is fixed, and takes only exact arithmetic.
struct Edit {
  Tool tool = Tool::paint;
  std::string name;  // Of the material, species, parameter or field.
  Point from;        // Painting and erasing cover the whole stroke from here.
  Point at;
  double radius = 0;
  std::uint32_t count = 1;   // How much food, or how many organisms.
  bool spares_food = false;  // As the eraser does in files of version 1.
  double value = 0;          // Of the parameter or field.
};

// Throws InputError unless it suits such a world.
Edit read_edit(const JsonFields& fields, const Settings& settings);
// The members of its object, without the braces.
std::string json_members_of(const Edit& edit);

// False if all of its brush lies outside the world, so that it can do nothing.
bool touches(const Edit& edit, const Settings& settings);
// Returns why nothing could be dropped or painted, or else nothing. Throws SimulationError if a newcomer's
// `start` fails, and then changes nothing.
std::string make_edit(const Edit& edit, World& world);

}  // namespace loam::viewer
