// Tables, events and lineages, and how each is held against a world whose checkpoint has no digest of it.

#include <algorithm>

#include "outputs/lifetimes.hpp"
#include "outputs/line_recorder.hpp"
#include "sim/organisms/life.hpp"
#include "sim/organisms/stores/event_kinds.hpp"
#include "sim/organisms/stores/totals.hpp"
#include "sim/simulation.hpp"
#include "sim/state/event_json.hpp"

namespace loam {
namespace {

// Whether the ledger shows founders other than those of creation. They may have ended an extinction.
bool has_later_founders(const Life& life) {
  std::uint64_t at_creation = 0;
  for (const Population& it : life.populations)
    at_creation += it.rules.organisms.initial_count * life.rules.quanta.in(it.rules.organisms.initial_energy);
  return life.totals.ledger.founded != at_creation;
}

class TableRecorder : public LineRecorder {
 public:
  TableRecorder(const SampledTable& table, std::filesystem::path path, std::uint64_t every)
      : LineRecorder(table.name, std::move(path), every), table_(table) {}

  void record(const World& world) override {
    table_.rows(world, [&](std::string_view row) { write(row); });
    last_tick_ = world.tick();
  }

 private:
  std::string header(const World& world) const override { return table_.header(world); }
  void ending(const World& world, AddRow add) const override { table_.rows(world, add); }
  bool lacks_ending(const World& world) const override { return last_tick_ != world.tick(); }

  void begin(const World& world, bool has_lines_of_now) override {
    if (has_lines_of_now) {
      last_tick_ = world.tick();
    } else if (is_sampled(world, every())) {
      record(world);
    }
  }

  std::uint64_t checked_seam(const World& world, const Resumption& run) override {
    const EarlierLines::Part& kept = earlier.kept;
    if (earlier.start_of_now == earlier.end_of_kept) {
      is_unchecked = kept.count > 0;
      if (kept.count == 0 || earlier.later.count > 0) return earlier.end_of_kept;
      // No due row may be missing. A table of organisms has none while there are none.
      const Life* life = table_.has_one_row ? nullptr : Simulation::of(world).life.get();
      const std::uint64_t end = life ? life->totals.extinction_tick.value_or(world.tick()) : world.tick();
      require(kept.last_tick < end && (kept.last_tick / every() == (end - 1) / every() ||
                                       (life != nullptr && has_later_founders(*life))));
    } else if (run.has_earlier_hashes && &table_ == &hashes_table) {
      is_unchecked = true;
      if (is_sampled(world, every())) return earlier.end_of_kept;
    } else {
      std::uint64_t length = 0;
      require(agrees_with_ending(earlier.start_of_now, earlier.end_of_kept, world, length) &&
              earlier.start_of_now + length >= earlier.end_of_kept);
      // A kill may have left only some of these rows.
      if (is_sampled(world, every()) && earlier.start_of_now + length == earlier.end_of_kept)
        return earlier.end_of_kept;
    }
    return earlier.start_of_now;
  }

  const SampledTable& table_;
  std::optional<std::uint64_t> last_tick_;
};

std::vector<Event> retained_events(const World& world) {
  std::vector<Event> events;
  for (const auto part : world.events()) events.insert(events.end(), part.begin(), part.end());
  return events;
}

bool end_alike(const std::deque<std::string>& lines, const std::vector<Event>& events, auto is_line_of) {
  const auto shared = static_cast<std::ptrdiff_t>(std::min(lines.size(), events.size()));
  return std::equal(lines.end() - shared, lines.end(), events.end() - shared, is_line_of);
}

// It only gathers events during a tick, so that writing them is not counted as stepping.
class EventRecorder : public LineRecorder {
 public:
  explicit EventRecorder(std::filesystem::path path) : LineRecorder("events", std::move(path), 1) {}

  EventListener listener() override {
    return [this](const Event& event) { waiting_.push_back(event); };
  }

  void record(const World& world) override {
    for (const Event& event : waiting_) write(event_json(event, world.settings()));
    waiting_.clear();
  }

 private:
  void begin(const World& world, bool /*has_lines_of_now*/) override {
    record(world);
    waiting_.shrink_to_fit();  // Creation has far more events than a tick.
  }

  std::uint64_t checked_seam(const World& world, const Resumption& /*run*/) override {
    const EarlierLines::Part& kept = earlier.kept;
    require(world.life() || kept.count + earlier.later.count == 0);
    if (kept.count == 0) return earlier.end_of_kept;
    // Unless a resumed run began the file, it has every event.
    require(kept.count == world.life()->events_emitted || kept.first_tick > 0);
    const std::vector<Event> events = retained_events(world);
    require(end_alike(earlier.last_kept, events, [&](const std::string& line, const Event& event) {
      return line == event_json(event, world.settings());
    }));
    is_unchecked = events.empty();
    waiting_.clear();  // The file has those of this tick's edits.
    return earlier.end_of_kept;
  }

  std::vector<Event> waiting_;
};

class LifetimeRecorder : public LineRecorder {
 public:
  LifetimeRecorder(std::string_view kind, std::unique_ptr<LifetimeTable> table, std::filesystem::path path)
      : LineRecorder(kind, std::move(path), 1, table->field_of_death()), table_(std::move(table)) {}

  EventListener listener() override { return table_->listener(); }
  void watch(const World& world) override { table_->watch(world); }
  void record(const World& /*world*/) override {
    table_->take_dead([&](std::string_view row) { write(row); });
  }

 private:
  std::string header(const World& /*world*/) const override { return table_->header(); }
  void note_kept(std::string_view line) override { table_->note_earlier_row(line); }
  void begin(const World& world, bool /*has_lines_of_now*/) override { record(world); }
  void ending(const World& /*world*/, AddRow add) const override { table_->list_living(add); }

  bool is_row_of(const std::string& line, const Event& death) const {
    return line.starts_with(std::to_string(death.organism) + ',') &&
           from_field(table_->field_of_death(), line + ',').starts_with(table_->text_of_death(death) + ',');
  }

  std::uint64_t checked_seam(const World& world, const Resumption& /*run*/) override {
    const std::uint64_t dead = earlier.kept.count;
    if (dead + earlier.later.count + earlier.undated == 0) return earlier.end_of_kept;
    require(world.life().has_value());
    const LifeSummary life = *world.life();
    require(dead <= deaths_in(life.metrics));  // It has fewer if a fork or a resumed run began it.
    std::vector<Event> deaths = retained_events(world);
    std::erase_if(deaths, [](const Event& it) { return it.type != EventType::organism_died; });
    require(end_alike(earlier.last_kept, deaths,
                      [&](const std::string& line, const Event& death) { return is_row_of(line, death); }));
    const bool ends_with_the_living = earlier.later.count == 0 && earlier.undated > 0;
    if (std::uint64_t length = 0; ends_with_the_living) {
      // A run that ended later may have listed more of them.
      require(agrees_with_ending(earlier.end_of_kept, size(), world, length));
      require(earlier.undated >= life.population || dead == deaths_in(life.metrics));
    }
    is_unchecked = dead > 0 && deaths.empty() && !ends_with_the_living;
    if (dead > 0)
      table_->take_dead([](std::string_view /*row*/) {});  // The file has those of this tick's edits.
    return earlier.end_of_kept;
  }

  std::unique_ptr<LifetimeTable> table_;
};

}  // namespace

std::unique_ptr<Recorder> table_recorder(const SampledTable& table, std::filesystem::path path,
                                         std::uint64_t every) {
  return std::make_unique<TableRecorder>(table, std::move(path), every);
}

std::unique_ptr<Recorder> event_recorder(std::filesystem::path path) {
  return std::make_unique<EventRecorder>(std::move(path));
}

std::unique_ptr<Recorder> lineage_recorder(std::filesystem::path path) {
  return std::make_unique<LifetimeRecorder>("lineage", std::make_unique<Lineage>(), std::move(path));
}

std::unique_ptr<Recorder> phylogeny_recorder(std::filesystem::path path) {
  return std::make_unique<LifetimeRecorder>("phylogeny", std::make_unique<Phylogeny>(), std::move(path));
}

}  // namespace loam
