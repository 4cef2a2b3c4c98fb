#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace loam::studies {

// The folder of one study, which no other process uses while this object lives, unless both are its shards.
// Its file study.txt says what the study is, so that repeating a command goes on with it and nothing else
// ever mixes in.
class StudyFolder {
 public:
  // Makes it if need be. `files` names all that the study writes beside its report, but for free names.
  // Throws InputError if it cannot be written, is in use, or holds another study or somebody else's file of
  // those.
  StudyFolder(std::filesystem::path path, const std::string& kind, const std::string& identity,
              std::vector<std::string> files, bool is_shard = false);
  StudyFolder(const StudyFolder&) = delete;
  StudyFolder& operator=(const StudyFolder&) = delete;
  ~StudyFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  bool has(const std::string& name) const { return exists(symlink_status(path_ / name)); }
  void claim(const std::string& kind, const std::string& identity, bool is_shard) const;
  [[noreturn]] void refuse(const std::string& why) const;

  std::filesystem::path path_;
  int label_ = -1;  // study.txt, which is also the lock.
};

}  // namespace loam::studies
