#pragma once

#include <cfenv>

namespace loam {

// While it lives, this thread rounds to nearest and keeps subnormals. A host that is linked with -ffast-math
// flushes them to zero, which would change bits.
class DefaultFloatMode {
 public:
  DefaultFloatMode() {
    fegetmode(&hosts_);
    fesetmode(FE_DFL_MODE);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() { fesetmode(&hosts_); }

 private:
  femode_t hosts_{};
};

}  // namespace loam
