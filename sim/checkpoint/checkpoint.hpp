#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "core/field_reader.hpp"
#include "core/field_writer.hpp"
#include "sim/origin.hpp"

// A world in a file. docs/checkpoints.md describes the bytes.
namespace loam::checkpoint {

// The origin must have a state. Atomic and synced; throws std::system_error.
void write(const std::filesystem::path& path, const Origin& origin);
// Throws InputError, naming the file and the cause.
Origin read(const std::filesystem::path& path);

// A hash of the file's state with these settings. It is taken from the stored bytes, so that it stays the
// same when the format or the keys grow. Throws as read() does.
std::string fingerprint(const std::filesystem::path& path, const Settings& settings);

// The fields inside the container. Reading throws FieldError or InputError, and takes memory only for bytes
// that have really arrived.
void write_body(const Origin& origin, FieldWriter& out);
Origin read_body(FieldReader& in);
// The same in memory.
std::vector<std::uint8_t> to_bytes(const Origin& origin);
Origin from_bytes(std::span<const std::uint8_t> bytes);

}  // namespace loam::checkpoint
