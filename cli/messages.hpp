#pragma once

#include <cstdio>
#include <string>

// Lines for the user, on standard error.
namespace loam::cli {

inline void tell(const std::string& text) { std::fprintf(stderr, "loam: %s\n", text.c_str()); }

// Of a likely mistake that does no harm.
inline void warn(const std::string& text) { tell("warning: " + text); }

inline void warn_of_empty_tables() { warn("this world has no organisms, so their tables stay empty"); }

}  // namespace loam::cli
