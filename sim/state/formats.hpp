#pragma once

#include "sim/state/world_state.hpp"

// The body of a checkpoint in each format version, which docs/checkpoints.md describes. Reading throws
// FieldError or InputError, and takes memory only for bytes that have really arrived.
namespace loam::checkpoint {

void write_version_2(const Origin& origin, FieldWriter& out);
Origin read_version_2(FieldReader& in);

Origin read_version_1(FieldReader& in);
// All after the scenario, with no field of a later section. Studies know a state by these bytes.
void write_state_as_version_1(const Origin& origin, FieldWriter& out);

// What both versions share.

void write_clock_and_controller(const WorldState& state, FieldWriter& out);
// The scenario, clock and controller. The state has every field that it needs, without rows.
Origin read_opening(FieldReader& in);
// Throws if the table cannot be so long.
std::uint64_t read_row_count(FieldReader& in, StateTable table, const Settings& settings);

}  // namespace loam::checkpoint
