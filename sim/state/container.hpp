#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "core/field_io.hpp"
#include "core/function_ref.hpp"

// The envelope of a checkpoint: signature, version, length, checksum and compression. It knows nothing of
// worlds. docs/checkpoints.md describes the bytes.
namespace loam::checkpoint {

// What is written. Every earlier one is read too.
inline constexpr std::uint32_t format_version = 3;

// Whether the file starts as a checkpoint does.
bool has_signature(const std::filesystem::path& path);

// Atomic and synced. Throws std::system_error.
void write_container(const std::filesystem::path& path, FunctionRef<void(FieldWriter&)> write);

// Checks the whole file before `read` sees a byte. Throws InputError, naming the file and the cause, if it
// is foreign, newer, cut or damaged, or if `read` throws FieldError.
void read_container(const std::filesystem::path& path,
                    FunctionRef<void(std::uint32_t version, FieldReader&)> read);

// The same two with the file's bytes in memory.
std::string packed_container(FunctionRef<void(FieldWriter&)> write);
void unpack_container(std::string_view file, const std::string& name,
                      FunctionRef<void(std::uint32_t version, FieldReader&)> read);

}  // namespace loam::checkpoint
