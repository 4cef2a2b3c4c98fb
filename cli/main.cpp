#include <array>
#include <cerrno>
#include <cstdio>
#include <new>
#include <system_error>

#include "cli/parser.hpp"
#include "loam/error.hpp"

namespace loam::cli {
namespace {

int dispatch(int argc, const char* const* argv) {
  const std::array commands{
      run_command(),  show_command(),  verify_command(), diff_command(),
      soak_command(), scale_command(), sweep_command(),
  };
  Command* command = parse(commands, argc, argv);
  const int status = command ? command->run() : exit_success;
  if (std::fflush(stdout) != 0) throw std::system_error(errno, std::generic_category(), "standard output");
  return status;
}

int complain(const char* message, int status) {
  std::fprintf(stderr, "loam: %s\n", message);
  return status;
}

}  // namespace
}  // namespace loam::cli

int main(int argc, char** argv) {
  using namespace loam::cli;
  try {
    return dispatch(argc, argv);
  } catch (const loam::InputError& error) {
    return complain(error.what(), exit_bad_input);
  } catch (const std::bad_alloc&) {
    return complain("out of memory", exit_failure);
  } catch (const std::exception& error) {
    return complain(error.what(), exit_failure);
  }
}
