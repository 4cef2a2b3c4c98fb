#pragma once

#include <filesystem>
#include <memory>

#include "outputs/recorder.hpp"

namespace loam {

// Saves the world every so many ticks, unless that is 0, and at the end. It first syncs the others, so that
// no checkpoint is ever ahead of a file that a resumed run continues. Add it to them last.
std::unique_ptr<Recorder> checkpoint_recorder(std::filesystem::path path, std::uint64_t every,
                                              const Recorders& others);

}  // namespace loam
