// The part of a scaling report that speaks of cores which the machine may not have.

#pragma once

#include <string>

#include "studies/scale/scale.hpp"

namespace loam::studies {

inline constexpr unsigned most_predicted_cores = 64;

// Why the study's figures bear no prediction, or nothing.
std::string reason_to_withhold(const ScaleResult& result);
// The prediction and its check in words, or why there is none.
std::string prediction_text(const ScaleResult& result);
void add_prediction(Report& report, const ScalePlan& plan, const ScaleResult& result);

}  // namespace loam::studies
