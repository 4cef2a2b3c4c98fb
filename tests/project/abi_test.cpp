// The public headers are the shared library's ABI: its structs, its enums and its functions.

#include <gmock/gmock.h>

#include <fstream>
#include <map>
#include <regex>

#include "core/hash.hpp"
#include "tests/support/source_tree.hpp"

namespace loam::project {
namespace {

// Comments, layout and the version number do not count.
std::string digest_of(const std::vector<SourceFile>& files) {
  static const std::regex ignored(R"(//[^\n]*|\s+)");
  std::map<std::string, std::string> code;
  for (const auto& [path, text] : files) {
    if (path.starts_with("sim/include/") && !path.ends_with("/version.hpp"))
      code[path] = std::regex_replace(text, ignored, "");
  }
  return hash_fields([&](FieldWriter& out) {
    for (const auto& [path, text] : code) out.text(text);
  });
}

TEST(Abi, ChangesOnlyWithTheSoname) {
  std::map<std::string, std::string> digests;
  std::ifstream file(LOAM_SOURCE_DIR "/tests/data/abi.txt");
  for (std::string soname, digest; file >> soname >> digest;) digests[soname] = digest;
  EXPECT_EQ(digests[LOAM_SONAME], digest_of(product_sources()))
      << "The public headers have changed. If " LOAM_SONAME
         " is released, raise the minor version in version.hpp "
         "and add a line to tests/data/abi.txt. If not, replace its line.";
}

TEST(Abi, ANewMemberChangesItAndANewCommentDoesNot) {
  const auto digest = [](const std::string& text) { return digest_of({{"sim/include/loam/a.hpp", text}}); };
  EXPECT_NE(digest("struct A { int x; };"), digest("struct A { int x; int y; };"));
  EXPECT_EQ(digest("struct A { int x; };"), digest("struct A {\n  int x;  ///< Across.\n};"));
}

}  // namespace
}  // namespace loam::project
