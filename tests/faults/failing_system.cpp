// Preloaded into a program, it plays a system that fails:
//
//   FAIL_CLOSE=TEXT    As under a quota, closing a written file with that in its path fails, and halves it.
//   FAIL_READ=TEXT     Reading such a file fails.
//   DISK_ROOM=BYTES    Every disk says that it has this much room.
//   MPI_GRANTS=LEVEL   MPI grants that thread level.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

namespace {

const char* setting(const char* name) {
  return std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets a variable.
}

template <class Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

bool is_chosen(int descriptor, const char* variable) {
  const char* const text = setting(variable);
  std::error_code closed;
  return text != nullptr &&
         std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), closed)
                 .string()
                 .find(text) != std::string::npos;
}

int closing(int descriptor, auto close_it) {
  struct stat file{};
  const bool fails = is_chosen(descriptor, "FAIL_CLOSE") && fstat(descriptor, &file) == 0 &&
                     ftruncate(descriptor, file.st_size / 2) == 0;
  const int result = close_it();
  if (fails) errno = EDQUOT;
  return fails ? -1 : result;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-identifier-naming): not ours.
#pragma GCC visibility push(default)
extern "C" {

int close(int descriptor) {
  return closing(descriptor, [&] { return real<int(int)>("close")(descriptor); });
}

int fclose(std::FILE* file) {
  return closing(fileno(file), [&] { return real<int(std::FILE*)>("fclose")(file); });
}

ssize_t read(int descriptor, void* room, std::size_t size) {
  if (!is_chosen(descriptor, "FAIL_READ"))
    return real<ssize_t(int, void*, std::size_t)>("read")(descriptor, room, size);
  errno = EIO;
  return -1;
}

int statvfs(const char* path, struct statvfs* disk) noexcept {
  const int result = real<int(const char*, struct statvfs*)>("statvfs")(path, disk);
  const char* const room = setting("DISK_ROOM");
  if (result == 0 && room != nullptr) disk->f_bavail = std::strtoul(room, nullptr, 10) / disk->f_frsize;
  return result;
}

int MPI_Init_thread(int* count, char*** words, int wanted, int* granted) {
  const int result = real<int(int*, char***, int, int*)>("MPI_Init_thread")(count, words, wanted, granted);
  if (const char* level = setting("MPI_GRANTS")) *granted = std::stoi(level);
  return result;
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-identifier-naming)
