#include "sim/organisms/senses/nearest.hpp"

#include <cmath>

namespace loam {

void NearestOrganism::look_among(const PlaceIndex& index, double radius) {
  if (index.entries().empty()) return;
  index_ = &index;
  farthest_ = std::min(radius * radius, distance_);
  window_ = index.space().padded(closes_in_ && found_ != nullptr ? std::sqrt(farthest_) : radius);
  if (habitat_) view_ = {habitat_, observer_.at, window_};
  look_from(observer_.at);
  index.space().for_each_copy(observer_.at, window_,
                              [&](Point copy, int /*columns*/, int /*rows*/) { look_from(copy); });
}

// Outward from the observer, so that the window shrinks early.
void NearestOrganism::look_from(Point from) {
  const int own = index_->strip_of(from.y);
  look_along(own, from.x);
  for (int away = 1;; ++away) {
    const bool looks_up = own + away <= index_->strip_of(std::min(from.y + window_, view_.bounds().high.y));
    if (looks_up) look_along(own + away, from.x);
    const bool looks_down = own - away >= index_->strip_of(std::max(from.y - window_, view_.bounds().low.y));
    if (looks_down) look_along(own - away, from.x);
    if (!looks_up && !looks_down) return;
  }
}

[[gnu::always_inline]] inline void NearestOrganism::look_along(int number, double x) {
  const PlaceIndex::Strip& strip = index_->strip(number);
  if (x + window_ < strip.left || x - window_ > strip.right) return;
  const auto entries = index_->entries();
  // A short run is not worth the branches of closing in.
  constexpr std::uint32_t short_run = 8;
  const std::uint32_t first = index_->bucket_start(number, x - window_);
  if (const std::uint32_t count = index_->bucket_start(number, x + window_, 1) - first; count <= short_run) {
    for (const IndexEntry& other : entries.subspan(first, count)) consider(other);
    return;
  }
  std::uint32_t right = index_->bucket_start(number, x);
  std::uint32_t left = right;
  for (; right < strip.end &&
         entries[right].at.x - x <= std::min(window_, view_.bounds().high.x - x) + strip.bucket_width;
       ++right)
    consider(entries[right]);
  for (; left > strip.first &&
         x - entries[left - 1].at.x <= std::min(window_, x - view_.bounds().low.x) + strip.bucket_width;
       --left)
    consider(entries[left - 1]);
}

[[gnu::always_inline]] inline void NearestOrganism::consider(const IndexEntry& other) {
  const double distance = squared_length(index_->space().offset(observer_.at, other.at));
  if (distance <= farthest_) take_if_better(other, distance);
}

void NearestOrganism::take_if_better(const IndexEntry& other, double distance) {
  const bool is_self = &index_->population() == observer_.population && other.block == observer_.ref.block &&
                       other.lane == observer_.ref.lane;
  if (is_self) return;
  if (distance == distance_ &&
      priorities_.with(index_->id_of(other)).bits() >= priorities_.with(found_in_->id_of(*found_)).bits())
    return;
  if (!view_.sees(other.at)) return;
  found_in_ = index_;
  found_ = &other;
  farthest_ = distance_ = distance;
  if (closes_in_) window_ = index_->space().padded(std::sqrt(distance));
}

}  // namespace loam
