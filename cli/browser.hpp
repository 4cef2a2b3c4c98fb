#pragma once

#include <filesystem>
#include <string>

namespace loam::cli {

// Opens an address in the user's browser. Every user of the machine can read a command line, so the browser
// is given a private file that leads there. The file lasts as long as this does.
class Browser {
 public:
  Browser() = default;
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  // Returns false if no browser could be started.
  bool open(const std::string& address);

 private:
  std::filesystem::path signpost_;
};

}  // namespace loam::cli
