#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace loam {

// A file that appears whole or not at all. It is written as a draft of its own beside its place, and commit()
// syncs and closes it, and moves it in. Until then, whatever has that name stays as it is; the new file takes
// over its permissions. Throws std::system_error.
class AtomicFile {
 public:
  explicit AtomicFile(const std::filesystem::path& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write_at(std::uint64_t offset, std::span<const std::uint8_t> bytes);
  // After all that was appended before.
  void append(std::string_view text);
  void commit();

 private:
  std::string descriptor_path() const;
  void check(bool succeeded) const;

  std::filesystem::path path_;
  std::filesystem::path draft_;
  int descriptor_ = -1;
  std::uint64_t appended_ = 0;
  bool has_draft_name_ = false;
};

void write_atomically(const std::filesystem::path& path, std::string_view content);

// Waits until what was written to a file, or renamed in a folder, is on the disk.
void sync_to_disk(const std::filesystem::path& path);

}  // namespace loam
