// Draws the places of new food in terrain.
//
// A place takes any number of draws, so none knows where in the stream it starts until all before it are
// done. Scouts therefore guess: each draws places from its own stretch of the stream, as if one started
// there. The true sequence soon meets a scout's, and from there on the two are the same.
//
//   scouts   |a--b-c---d-|e-f--g-h----|
//   truth     a--b-c---d----f--g-h----

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/organisms/systems/environment.hpp"

namespace loam {

class Scouts {
 public:
  Scouts(const Rules& rules, const environment::Sources& sources, Habitat& habitat)
      : rules_(rules), sources_(sources), habitat_(habitat) {}

  // The steps, in order. The plan counts the jobs, and a few places need none.
  std::size_t plan(Slot count, const RandomStream& stream);
  void scout(std::size_t job);
  // Serial. Food that finds no room in its patch gets no place.
  void gather(RandomStream& stream, std::vector<Point>& places);

  std::uint64_t held_bytes() const;

 private:
  struct CountedStream {
    RandomStream stream;
    std::uint64_t drawn = 0;

    double draw() {
      ++drawn;
      return stream.draw();
    }
  };

  struct Find {
    std::uint64_t first_draw;
    CountedStream after;
    std::optional<Point> place;
    bool is_cramped;  // It found no room at random, and a serial phase must pick a cell.
  };

  struct alignas(64) Report {
    std::vector<Find> finds;
  };

  Find try_from(CountedStream stream) const;

  const Rules& rules_;
  const environment::Sources& sources_;
  Habitat& habitat_;
  Slot count_ = 0;
  RandomStream start_;
  double draws_per_place_ = 2;  // In the last tick.
  std::size_t jobs_ = 0;
  std::vector<Report> reports_;
};

}  // namespace loam
