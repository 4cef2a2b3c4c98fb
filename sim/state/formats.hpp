#pragma once

#include <map>

#include "sim/state/world_state.hpp"

// The body of a checkpoint in each format version, which docs/checkpoints.md describes. Reading throws
// FieldError or InputError, and takes no more memory than the scenario allows.
namespace loam::checkpoint {

// A world as its file has it. It depends on no declaration, so those are free to change.
struct StoredWorld {
  std::map<std::string, std::uint32_t, std::less<>> section_versions;
  Settings settings;
  WorldState state;
};

StoredWorld read_version_1(FieldReader& in);
StoredWorld read_version_2(FieldReader& in);
// Gives it the sections and fields that are declared today.
Origin upgraded(StoredWorld stored);

void write_version_2(const Origin& origin, FieldWriter& out);
void write_field(const SavedField& field, FieldWriter& out);
// All after the scenario, and then the hashed fields that version 1 lacks. Studies know a state by these
// bytes.
void write_state_as_version_1(const StoredWorld& stored, FieldWriter& out);

// What both versions share.

void write_clock_and_controller(const WorldState& state, FieldWriter& out);
// The scenario, clock and controller.
void read_opening(FieldReader& in, StoredWorld& stored);
// Throws if the table cannot be so long, or if rows of this size do not fit beside what has been read.
std::uint64_t read_row_count(FieldReader& in, StateTable table, std::size_t row_bytes,
                             const StoredWorld& stored);

}  // namespace loam::checkpoint
