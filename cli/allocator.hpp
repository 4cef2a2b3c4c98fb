#pragma once

namespace loam::cli {

// From now on, freed memory goes back to the system at once.
void keep_no_free_memory();

}  // namespace loam::cli
