#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "outputs/recorder.hpp"

namespace loam {

// What `loam run --json` prints, without a line end.
std::string run_json(const World& world, const Stretch& stretch);

// At the end of a run, writes that object with every organism, resource and cell added.
std::unique_ptr<Recorder> snapshot_recorder(std::filesystem::path path);

}  // namespace loam
