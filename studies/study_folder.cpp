#include "studies/study_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <limits>
#include <system_error>

#include "core/files.hpp"
#include "core/text.hpp"
#include "loam/error.hpp"
#include "sim/settings/input_file.hpp"

namespace loam::studies {

StudyFolder::StudyFolder(std::filesystem::path path, const std::string& kind, const std::string& identity,
                         std::vector<std::string> files, bool is_shard)
    : path_(std::move(path)) {
  std::error_code error;
  create_directories(path_, error);
  if (!error && access(path_.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error)
    throw InputError(fmt::format("--out {}: cannot be written: {}", path_.string(), error.message()));

  const std::filesystem::path label = path_ / "study.txt";
  if (has("study.txt") && !is_regular_file(label)) refuse("its study.txt is no plain file");
  files.insert(files.end(), {"report.html", "report.json"});
  for (const std::string& name : files) {
    // In this order, since another shard may be claiming the folder and then writing just now.
    if (has(name) && (!has("study.txt") || is_empty(label)))
      refuse(fmt::format("it has a file {}, which this {} did not write and would replace", name, kind));
  }
  // NFS locks only a file that is open for writing, which that of another user may not allow.
  const bool is_read_only = has("study.txt") && access(label.c_str(), W_OK) != 0;
  label_ = open(label.c_str(), (is_read_only ? O_RDONLY : O_RDWR | O_CREAT) | O_CLOEXEC, 0666);
  if (label_ < 0) refuse("its study.txt cannot be opened: " + std::generic_category().message(errno));
  try {
    claim(kind, identity, is_shard);
  } catch (...) {
    close(label_);
    throw;
  }
}

StudyFolder::~StudyFolder() { close(label_); }

// The label is written in place, since replacing it would leave the lock on a file without a name.
void StudyFolder::claim(const std::string& kind, const std::string& identity, bool is_shard) const {
  if (!try_lock(label_, is_shard)) refuse("another process is using it");
  const std::filesystem::path label = path_ / "study.txt";
  const std::string wanted = fmt::format("loam {}\n{}", kind, identity);
  const std::string found = read_file(label, std::numeric_limits<std::int32_t>::max());
  if (found == wanted) return;
  // Shards that start together all write the same bytes.
  if (!found.empty() && !(is_shard && wanted.starts_with(found))) {
    const auto [theirs, ours] = first_unequal_lines(found, wanted);
    refuse(fmt::format("it holds a different study, with {} where this {} has {}", in_quotes(excerpt(theirs)),
                       kind, in_quotes(excerpt(ours))));
  }
  errno = ENOSPC;  // What a short write means.
  if (write(label_, wanted.data(), wanted.size()) == std::ssize(wanted) && fsync(label_) == 0) return;
  const int error = errno;
  resize_file(label, 0);
  throw std::system_error(error, std::generic_category(), "cannot write " + label.string());
}

void StudyFolder::refuse(const std::string& why) const {
  throw InputError(fmt::format("--out {}: {}; choose another folder", path_.string(), why));
}

}  // namespace loam::studies
