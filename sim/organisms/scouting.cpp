#include "sim/organisms/scouting.hpp"

#include <algorithm>
#include <span>

namespace loam {
namespace {

constexpr std::uint64_t draws_per_job = 128;

}  // namespace

std::size_t Scouts::plan(Slot count, const RandomStream& stream) {
  constexpr double most_jobs = 4096;
  count_ = count;
  start_ = stream;
  const double jobs = std::min(count * draws_per_place_ / draws_per_job, most_jobs);
  // With little room, a place mostly takes all its tries, and then sequences never meet.
  jobs_ = jobs < 4 || draws_per_place_ > 32 ? 0 : static_cast<std::size_t>(1.05 * jobs + 1);
  while (reports_.size() < jobs_) reports_.emplace_back().finds.reserve(draws_per_job / 2);
  return jobs_;
}

Scouts::Find Scouts::try_from(CountedStream stream) const {
  const std::uint64_t first_draw = stream.drawn;
  const Region* patch = sources_.has_patches() ? sources_.region_at(stream.draw()) : nullptr;
  const auto place =
      patch ? environment::draw_place_in(*patch, rules_, &habitat_, stream) : habitat_.try_places(stream);
  return {first_draw, stream, place, !place && patch == nullptr};
}

void Scouts::scout(std::size_t job) {
  std::vector<Find>& finds = reports_[job].finds;
  finds.clear();
  CountedStream stream{start_.after(job * draws_per_job), job * draws_per_job};
  while (stream.drawn < (job + 1) * draws_per_job) {
    const Find& find = finds.emplace_back(try_from(stream));
    stream = find.after;
    if (find.is_cramped) stream.draw();
  }
}

void Scouts::gather(RandomStream& stream, std::vector<Point>& places) {
  places.clear();
  CountedStream truth{stream};
  Slot left = count_;
  const auto take = [&](const Find& find) {
    truth = find.after;
    if (find.place || find.is_cramped)
      places.push_back(find.place ? *find.place : habitat_.pick_place(truth.draw()));
    --left;
  };
  while (left > 0) {
    std::span<const Find> finds;
    if (const std::size_t job = truth.drawn / draws_per_job; job < jobs_) finds = reports_[job].finds;
    auto find = std::ranges::find(finds, truth.drawn, &Find::first_draw);
    if (find == finds.end()) take(try_from(truth));
    for (; find != finds.end() && left > 0; ++find) take(*find);
  }
  stream = truth.stream;
  if (count_ > 0) draws_per_place_ = static_cast<double>(truth.drawn) / count_;
}

std::uint64_t Scouts::held_bytes() const {
  std::uint64_t bytes = resident_bytes_of(reports_);
  for (const Report& it : reports_) bytes += resident_bytes_of(it.finds);
  return bytes;
}

}  // namespace loam
