#pragma once

#include <filesystem>
#include <memory>

#include "outputs/recorder.hpp"

namespace loam {

// Writes the rows of a Lineage. A resumed run cuts off those of the living, and continues the file.
std::unique_ptr<Recorder> lineage_recorder(std::filesystem::path path);

}  // namespace loam
