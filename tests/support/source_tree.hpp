#pragma once

#include <string>
#include <vector>

namespace loam::project {

struct SourceFile {
  std::string path;  // From the project's root.
  std::string text;
};

// Every C++ file of the product.
const std::vector<SourceFile>& product_sources();

}  // namespace loam::project
