#include "cli/browser.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <string_view>

namespace loam::cli {
namespace {

// Apart from the terminal, so that it prints nothing there and outlives Ctrl-C.
bool start_apart(std::string program, std::string argument) {
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&streams, stream, "/dev/null", O_RDWR, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  const std::array<char*, 3> words{program.data(), argument.data(), nullptr};
  pid_t child = 0;
  const int error = posix_spawnp(&child, program.c_str(), &streams, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&streams);
  return error == 0;
}

}  // namespace

bool Browser::open(const std::string& address) {
  constexpr std::string_view ending = ".html";
  std::error_code no_folder;
  std::string path = std::filesystem::temp_directory_path(no_folder) / fmt::format("loam-XXXXXX{}", ending);
  const int file = mkstemps(path.data(), ending.size());
  if (file < 0) return false;
  signpost_ = path;
  const std::string page =
      fmt::format(R"(<!doctype html><meta http-equiv="refresh" content="0; url={}">)", address);
  const bool is_written = write(file, page.data(), page.size()) == std::ssize(page);
  close(file);
  return is_written && start_apart("xdg-open", path);
}

Browser::~Browser() {
  std::error_code gone;
  if (!signpost_.empty()) remove(signpost_, gone);
}

}  // namespace loam::cli
