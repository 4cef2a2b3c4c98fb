// Those whom a stage's groups can hold, and those who look, in the order of their places. Their published
// columns are a copy, so they stay as they stood before the stage.

#pragma once

#include <deque>
#include <span>
#include <vector>

#include "sim/language/interpreter.hpp"
#include "sim/organisms/coupling/habitat.hpp"
#include "sim/organisms/senses/place_index.hpp"

namespace loam {

class Neighborhood {
 public:
  // The organisms of one store. A place counts through the entries of all sources.
  struct Source {
    Population& population;
    PlaceIndex index;
    std::uint32_t first_place = 0;
    std::size_t first_job = 0;
  };

  struct Location {
    SpeciesBlock block;
    std::size_t lane;
    std::size_t job;
  };

  Neighborhood(const Space& space, const Habitat* habitat, std::size_t columns, std::size_t workers)
      : space_(space), habitat_(habitat), workers_(workers), planes_((columns + 1) / 2) {}

  void add_source(Population& population) {
    sources_.push_back({population, PlaceIndex(population, std::nullopt, workers_)});
  }
  // Null if it is none.
  Source* source_of(const Population& population);

  // The steps, in order. A job is the number of a block among these, which must last for the stage.
  void plan(std::span<const SpeciesBlock> blocks, double usual_radius, bool cuts_finely);
  void publish(std::size_t job, std::span<const double* const> columns);
  std::size_t band_count() const { return bands_.size(); }
  void sort(std::size_t band, std::size_t worker);

  const Space& space() const { return space_; }
  bool has_walls() const { return habitat_ != nullptr; }
  // A squared reach below this suits a stencil. There is none unless the buckets of all indices are cells.
  double stencil_limit() const { return stencil_limit_; }
  const std::deque<Source>& sources() const { return sources_; }
  std::span<const language::Plane> planes() const { return planes_; }
  Point position(std::uint32_t place) const { return {planes_[0][place][0], planes_[0][place][1]}; }
  // How many organisms the blocks before this one have.
  std::size_t first_row(std::size_t job) const { return first_rows_[job]; }

  // A member is its place plus 1.
  Location locate(double member) const;

  // The rule of who is near.
  bool sees(Point from, Point to, double squared_reach) const {
    return squared_length(space_.offset(from, to)) <= squared_reach &&
           (habitat_ == nullptr || habitat_->is_clear(from, to));
  }
  std::vector<double> members_near(std::uint32_t place, language::SpeciesSet species,
                                   double squared_reach) const;

  std::uint64_t held_bytes() const;

  static constexpr std::size_t spare_places = 32;  // Vector code may read so many beyond the last.

 private:
  struct Band {
    Source* source;
    std::size_t number;
  };

  bool suits_an_index_of_cells() const;

  Space space_;
  const Habitat* habitat_;
  std::size_t workers_;
  std::deque<Source> sources_;
  double stencil_limit_ = 0;
  std::span<const SpeciesBlock> blocks_;
  List<std::size_t> first_rows_;
  List<Band> bands_;
  language::Plane records_;  // For each organism by block and place, its part of all planes but the first.
  std::vector<language::Plane> planes_;
};

}  // namespace loam
