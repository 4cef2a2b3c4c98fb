#pragma once

#include <filesystem>
#include <memory>

#include "outputs/recorder.hpp"

namespace loam {

// Writes Chrome trace events: a track of ticks, and one of phases and jobs for each thread. The world's
// graph must be timing its jobs.
std::unique_ptr<Recorder> trace_recorder(std::filesystem::path path);

}  // namespace loam
