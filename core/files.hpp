#pragma once

#include <filesystem>
#include <string_view>

namespace loam {

// Where writing to the path would lead, through every link, even one whose target is not there yet.
std::filesystem::path final_place(std::filesystem::path path);

// The first of STEM.ext, STEM-2.ext and so on that nothing has.
std::filesystem::path free_path(const std::filesystem::path& stem, std::string_view extension);

// Locks a file until it is closed, on NFS for other hosts too. Returns false if somebody else has. Some
// cluster file systems have no locks, which is no reason to stop.
// Any number may share a lock.
bool try_lock(int descriptor, bool shares = false);

}  // namespace loam
