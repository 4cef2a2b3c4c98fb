// What organisms ask for in a stage, and what comes of it.
//
// A block carries out at once what nobody can contest. It lists the rest as requests, and partitions those
// that compete by target into bands. Each band's job picks its winners by keyed draws. Blocks then move, die
// and give birth, each on its own.

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/organisms/journals.hpp"
#include "sim/organisms/stages/calls.hpp"
#include "sim/organisms/stores/occupancy.hpp"
#include "sim/organisms/systems/reproduction.hpp"

namespace loam {

// A job is a block's number among those of the stage.
class Actions {
 public:
  using Kind = language::Action::Kind;

  Actions(Life& life, std::size_t stage, const Neighborhood& neighborhood, Journals& journals);

  bool has(Kind kind) const { return (kinds_ >> static_cast<unsigned>(kind) & 1U) != 0; }
  bool has_any() const { return kinds_ != 0; }
  bool uses_lattice() const { return lattice_.has_value(); }

  // The steps, in order. A plan is serial, and counts the jobs of the next. The blocks must last for the
  // stage.
  void begin(std::span<const SpeciesBlock> blocks);
  std::size_t stripe_count() const { return lattice_->stripe_count(); }
  void clear_cells(std::size_t stripe);
  void take_cells(std::size_t job);
  // Every block asks, once its assignments are stored.
  void ask(std::size_t job, const Calls& calls);
  std::size_t plan_contests();
  void settle(std::size_t band);
  std::size_t plan_counting_vacancies();
  void count_vacancies(std::size_t stripe) { lattice_->count(stripe); }
  std::size_t plan_moves();
  void move_and_die(std::size_t job);
  std::size_t plan_births();
  void give_birth(std::size_t job);

  // Whether this stage has changed a cell.
  bool has_built() const { return has_built_; }
  std::uint64_t held_bytes() const;

 private:
  struct Target {
    enum class What : std::uint8_t { nothing, victim, claim, matter, room };

    What what = What::nothing;
    std::int64_t major = 0;  // A job and a lane, or a cell's row and column.
    std::int64_t minor = 0;

    friend bool operator==(const Target&, const Target&) = default;
  };

  struct Request {
    Target target;  // If it is contested.
    EntityId claimant;
    Point place;
    std::uint32_t first_argument;
    std::uint16_t lane;
    std::uint8_t site;  // Among the program's actions.
    Kind kind;
    bool has_won;
    bool needs_parents_cell;
    Cell material;
  };

  struct alignas(64) Requests {
    // Each list is by lane, and then in the order of the text.
    List<Request, 16> claims;  // With kills and puts.
    List<Request, 16> spawns;
    List<Request, 16> moves;             // On the lattice.
    List<double, 32> arguments;          // Of spawn.
    List<std::uint8_t, 256> last_sites;  // Of each lane that acts, if the next stage reads `won`.
    List<Request*, 32> contested;
    List<std::uint8_t, 64> bands;
    LaneSet dying, killed;
    List<EntityId> hunters;   // Of the killed.
    std::size_t seekers = 0;  // Of a vacancy.
    std::uint64_t first_seeker = 0;
    EntityId first_child_id = 0;
    RowRef first_child_row{};
  };

  struct alignas(64) Band {
    List<Request*> requests;
    List<Request*> leaders;  // A hash table of the best request for each target.
    List<std::pair<Cell, Cell>> replaced;
  };

  struct Jumps {
    [[gnu::always_inline]] void make(std::size_t lane, Point place) const {
      if (events != nullptr) record(lane, place);
      block.x[lane] = place.x;
      block.y[lane] = place.y;
      if (seeks_food) block.targets.forget(lane, lane + 1);
    }
    void record(std::size_t lane, Point place) const;

    OrganismBlock& block;
    BlockEvents* events;  // If moves are recorded.
    bool seeks_food;
  };

  // requests.cpp
  Request request_for(std::size_t job, const Calls::Call& call) const;
  void presume_outcomes(std::size_t job, const Calls& calls);
  void ask_for_claims(std::size_t job, const Calls& calls);
  void ask_for_children(std::size_t job, const Calls& calls);
  void ask_for_moves(std::size_t job, const Calls& calls);
  void move_at_once(std::size_t job, const Calls& calls);
  void send_contested(std::size_t job);
  Target target_of_put(Point own, Point wanted) const;
  Target cell_at(Target::What what, Point point) const;
  void ask_for_room(Request& request, const SpeciesBlock& block, Point wanted) const;
  std::size_t band_of(const Target& target) const;
  std::uint64_t priority_of(const Request& request) const;
  void award(const Request& request, Band& band);

  // effects.cpp
  Jumps jumps_of(std::size_t job);
  void move(std::size_t job);
  void record_deaths(std::size_t job);
  void find_children(std::size_t job);
  void bear(std::size_t job, const Request& request, RowRef row, EntityId id);
  // The column of `won`, or null unless the next stage reads it.
  double* outcomes_of(std::size_t job) const;

  Life& life_;
  std::size_t stage_;
  const Neighborhood& neighborhood_;
  Journals& journals_;
  unsigned kinds_ = 0;
  std::optional<Occupancy> lattice_;

  std::span<const SpeciesBlock> blocks_;
  Dice dice_{0};
  std::vector<Requests> requests_;
  std::vector<reproduction::Candidates> children_;  // A candidate's lane is its place among the spawns.
  std::size_t band_count_ = 0;
  std::vector<Band> bands_;
  BandPartition<Request*> partition_;
  std::uint64_t seekers_ = 0;
  std::uint64_t vacancies_ = 0;
  language::SpeciesSet crowded_ = 0;  // Those whose children may not all fit.
  bool has_built_ = false;
};

}  // namespace loam
