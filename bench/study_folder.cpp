#include "bench/study_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <limits>
#include <system_error>

#include "loam/error.hpp"
#include "sim/io/atomic_file.hpp"
#include "sim/io/files.hpp"
#include "sim/io/text.hpp"

namespace loam::bench {

std::pair<std::string, std::string> first_unequal_lines(const std::string& one, const std::string& other) {
  const std::size_t same = std::ranges::mismatch(one, other).in1 - one.begin();
  const std::size_t start = std::string_view(one).substr(0, same).rfind('\n') + 1;
  const auto line_in = [&](const std::string& text) {
    return text.substr(start, text.find('\n', start) - start);
  };
  return {line_in(one), line_in(other)};
}

StudyFolder::StudyFolder(std::filesystem::path path, const std::string& kind, const std::string& identity)
    : path_(std::move(path)) {
  std::error_code error;
  create_directories(path_, error);
  if (!error && access(path_.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error)
    throw InputError(fmt::format("--out {}: cannot be written: {}", path_.string(), error.message()));
  lock_ = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  try {
    claim(kind, identity);
  } catch (...) {
    close(lock_);
    throw;
  }
}

StudyFolder::~StudyFolder() { close(lock_); }

void StudyFolder::claim(const std::string& kind, const std::string& identity) const {
  const auto refusal = [&](const std::string& why) {
    return InputError(fmt::format("--out {}: {}; choose another folder", path_.string(), why));
  };
  // Some cluster file systems have no locks, which is no reason to stop.
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw refusal("another process is using it");
  const std::filesystem::path label = path_ / "study.txt";
  const std::string wanted = fmt::format("loam {}\n{}", kind, identity);
  if (!exists(label)) {
    for (const char* name : {"report.html", "report.json", "runs.csv", "scaling.csv"}) {
      if (exists(path_ / name)) throw refusal(fmt::format("it has a {} that no study of Loam's wrote", name));
    }
    write_atomically(label, wanted);
    return;
  }
  const std::string found = read_file(label, std::numeric_limits<std::int32_t>::max());
  if (found == wanted) return;
  const auto [theirs, ours] = first_unequal_lines(found, wanted);
  throw refusal(fmt::format("it holds a different study, with {} where this {} has {}",
                            in_quotes(excerpt(theirs)), kind, in_quotes(excerpt(ours))));
}

}  // namespace loam::bench
