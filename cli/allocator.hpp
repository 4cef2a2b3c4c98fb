#pragma once

namespace loam::cli {

// From now on, the process holds only memory that it uses: what is freed goes back to the system at once,
// and no huge page brings megabytes along with the first byte.
void hold_no_spare_memory();

}  // namespace loam::cli
