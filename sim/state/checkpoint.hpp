#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "sim/state/container.hpp"
#include "sim/state/world_state.hpp"

// A world in a file. docs/checkpoints.md describes the bytes.
namespace loam::checkpoint {

// The origin must have a state. Atomic and synced; throws std::system_error.
void write(const std::filesystem::path& path, const Origin& origin);
// Throws InputError, naming the file and the cause.
Origin read(const std::filesystem::path& path);

// The same with the file's bytes in memory.
std::string packed(const Origin& origin);
Origin unpacked(std::string_view file);

// The body alone, in memory. Reading throws FieldError or InputError.
std::vector<std::uint8_t> to_bytes(const Origin& origin);
Origin from_bytes(std::span<const std::uint8_t> bytes, std::uint32_t version = format_version);

}  // namespace loam::checkpoint
