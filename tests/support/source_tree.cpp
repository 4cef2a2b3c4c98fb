#include "tests/support/source_tree.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

namespace loam::project {

const std::vector<SourceFile>& product_sources() {
  static const std::vector<SourceFile> sources = [] {
    const std::filesystem::path root = LOAM_SOURCE_DIR;
    std::vector<SourceFile> found;
    for (const char* folder :
         {"core", "jobs", "sim", "outputs", "bench", "studies", "viewer", "cli", "python"}) {
      for (const auto& entry : std::filesystem::recursive_directory_iterator(root / folder)) {
        if (entry.path().extension() != ".cpp" && entry.path().extension() != ".hpp") continue;
        std::ostringstream text;
        text << std::ifstream(entry.path()).rdbuf();
        found.push_back({entry.path().lexically_relative(root), text.str()});
      }
    }
    return found;
  }();
  return sources;
}

}  // namespace loam::project
