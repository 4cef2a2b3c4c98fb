#include "outputs/destinations.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <optional>
#include <system_error>

#include "core/files.hpp"
#include "core/text.hpp"
#include "loam/error.hpp"
#include "outputs/output_file.hpp"
#include "sim/state/container.hpp"

namespace loam {
namespace {

namespace fs = std::filesystem;

// Devices such as /dev/null may be shared.
bool same_file(const fs::path& one, const fs::path& other) {
  std::error_code unreadable;
  if (exists(one)) return is_regular_file(one) && equivalent(one, other, unreadable);
  return status(other, unreadable).type() == fs::file_type::not_found &&
         final_place(one) == final_place(other);
}

std::optional<std::string> why_unwritable(const fs::path& path) {
  std::error_code error;
  const fs::file_status found = status(path, error);
  if (is_directory(found)) return "it is a folder";
  if (!status_known(found)) return error.message();
  if (standard_stream_at(path)) return std::nullopt;
  const fs::path folder = (exists(found) ? absolute(path) : final_place(path)).parent_path();
  if (!is_directory(folder, error))
    return fmt::format("there is no folder {}", (is_symlink(path) ? folder : path.parent_path()).string());
  if (access((exists(found) ? path : folder).c_str(), W_OK) != 0)
    return std::generic_category().message(errno);
  if (is_being_written(path)) return "another process is writing it";
  return std::nullopt;
}

std::optional<std::string> fault_of(const Destination& output, std::span<const Destination> earlier,
                                    std::span<const fs::path> inputs, const fs::path& resumed) {
  if (const auto reason = why_unwritable(output.path)) return "cannot be written: " + *reason;
  const bool holds_checkpoint = is_regular_file(output.path) && checkpoint::has_signature(output.path);
  for (const fs::path& input : inputs) {
    if (exists(output.path) && same_file(output.path, input) &&
        !(output.is_checkpoint && holds_checkpoint && input == resumed))
      return "would overwrite the world that is being run";
  }
  if (holds_checkpoint && !output.is_checkpoint) return "would overwrite a checkpoint";
  if (output.is_checkpoint) {
    // It is written beside its place, and then moved there.
    if (exists(output.path) && !is_regular_file(output.path)) return "cannot be written: it is no plain file";
    if (standard_stream_at(output.path) && !is_empty(output.path))
      return "would replace what was printed there";
    if (access(final_place(output.path).parent_path().c_str(), W_OK) != 0)
      return "cannot be written: " + std::generic_category().message(errno);
  }
  if (is_regular_file(output.path) && lower_case(output.path.extension().string()) == ".toml") {
    return "would overwrite a scenario";
  }
  for (const Destination& other : earlier) {
    if (!other.path.empty() && same_file(output.path, other.path)) return "is also the file of " + other.flag;
  }
  return std::nullopt;
}

}  // namespace

void check_destinations(std::span<const Destination> destinations, std::span<const fs::path> inputs,
                        const fs::path& resumed) {
  std::string report;
  for (std::size_t i = 0; i < destinations.size(); ++i) {
    const Destination& output = destinations[i];
    if (output.path.empty()) continue;
    if (const auto fault = fault_of(output, destinations.first(i), inputs, resumed)) {
      report += fmt::format("{} {}: {}\n", output.flag, output.path.string(), *fault);
    }
  }
  if (!report.empty()) throw InputError(std::string(trimmed(report)));
}

}  // namespace loam
