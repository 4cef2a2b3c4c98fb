#pragma once

#include "core/isa.hpp"
#include "loam/world.hpp"

namespace loam {

// Picks one of a kernel's twins: the plain one, or the tuned one for an instruction set.
struct KernelChoice {
  Kernel kernel;
  Isa isa;

  template <class Function, class Table>
  Function* pick(Function* reference, const Table& tuned) const {
    return kernel == Kernel::reference ? reference : isa.select(tuned);
  }
};

}  // namespace loam
