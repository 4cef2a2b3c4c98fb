#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <string>

#include "tests/support/scratch_folder.hpp"

namespace loam::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

// Runs bash in a folder of its own, with the built programs first on the PATH.
class Shell : public testing::Test {
 protected:
  Outcome sh(const std::string& script) const;
  // These two expect success.
  std::string output(const std::string& script) const;
  nlohmann::json json(const std::string& script) const { return nlohmann::json::parse(output(script)); }
  // Starts the command, sends it the signal once the test in `ready` holds, and waits for it.
  Outcome interrupt(const std::string& command, const std::string& ready, const std::string& signal) const;

  ScratchFolder folder;
};

}  // namespace loam::test
