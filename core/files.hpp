#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace loam {

// Where writing to the path would lead, through every link, even one whose target is not there yet.
std::filesystem::path final_place(std::filesystem::path path);

// The first of STEM.ext, STEM-2.ext and so on that nothing has.
std::filesystem::path free_path(const std::filesystem::path& stem, std::string_view extension);

// As pwrite, but it goes on after a short write. So if it returns false, errno has the true cause.
bool write_all_at(int descriptor, std::uint64_t offset, std::string_view bytes);

// Locks a file until it is closed, on NFS for other hosts too. Anybody can still read it. Returns false if
// somebody else has it, unless both share it. Some cluster file systems have no locks, which is no reason to
// stop.
bool try_lock(int descriptor, bool shares = false);
bool is_locked(int descriptor);

}  // namespace loam
