#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "loam/settings.hpp"

namespace loam::studies {

// The folder of one study, which no other process uses while this object lives, unless both are its shards.
// Its file study.txt says what the study is, so that repeating a command goes on with it and nothing else
// ever mixes in.
class StudyFolder {
 public:
  // Makes it if need be. `files` names all that the study writes beside its report, but for free names.
  // Throws InputError if it cannot be written, is in use, or holds another study or somebody else's file of
  // those. `identity` is some lines, and then the scenario of the first run, if there is one.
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

// A study that another release began. The same command may mean other settings today: the default model has
// changed, and a built-in scenario may have other values. This gives the settings that it meant then.
class EarlierStudy {
 public:
  // `world` and `changes` are the command's, and `first` is the settings that they give its first run. Empty
  // unless the folder holds such a study.
  static std::optional<EarlierStudy> in(const std::filesystem::path& folder, const std::string& world,
                                        const std::vector<std::string>& changes, const Settings& first);

  // For any of its runs.
  Settings settings_for(Settings today) const;
  bool is_retuned() const { return first_.has_value(); }

 private:
  Settings stored_;                // Of the first run.
  std::optional<Settings> first_;  // Today's, if the built-in has other values now.
  bool takes_early_model_ = false;
};

// Its study.txt, or nothing.
std::string label_of(const std::filesystem::path& folder);
// Whether the folder holds a study of a release before 0.3.0.
bool holds_early_study(const std::filesystem::path& folder);

}  // namespace loam::studies
