#pragma once

#include <filesystem>
#include <memory>

#include "outputs/recorder.hpp"

namespace loam {

// At the end of a run, writes its result as JSON, with every organism, resource and cell added.
std::unique_ptr<Recorder> snapshot_recorder(std::filesystem::path path);

}  // namespace loam
