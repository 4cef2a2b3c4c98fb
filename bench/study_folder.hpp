#pragma once

#include <filesystem>
#include <string>

namespace loam::bench {

// The folder of one study, which no other process uses while this object lives. Its file study.txt says
// what the study is, so that repeating a command goes on with it and nothing else ever mixes in.
class StudyFolder {
 public:
  // Makes it if need be. Throws InputError if it cannot be written, is in use, or holds another study.
  StudyFolder(std::filesystem::path path, const std::string& kind, const std::string& identity);
  StudyFolder(const StudyFolder&) = delete;
  StudyFolder& operator=(const StudyFolder&) = delete;
  ~StudyFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  void claim(const std::string& kind, const std::string& identity) const;

  std::filesystem::path path_;
  int lock_ = -1;
};

// The first line at which two texts part, as each has it.
std::pair<std::string, std::string> first_unequal_lines(const std::string& one, const std::string& other);

}  // namespace loam::bench
