#pragma once

#include <string>

#include "viewer/player.hpp"

// The worlds that a page may open.
namespace loam::viewer {

// Throws InputError for any other name, so none is ever taken for a path.
Source built_in_source(const std::string& name);

// The player's own, the built-ins that are best to watch, and then the others.
Json catalogue_of(const Source& own);

// A small PNG of one of the best. It runs that world for a moment, on the calling thread.
std::string preview_of(const std::string& name);

}  // namespace loam::viewer
