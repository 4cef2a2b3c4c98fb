// All arithmetic of the network is on 16-bit integers, so a vector holds up to 32 brains. A block's genomes
// are read once, from front to back.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/systems/brain.cpp"
#include <hwy/foreach_target.h>

#include "core/exact_math.hpp"
#include "core/prefetch.hpp"
#include "core/wide-inl.hpp"
#include "sim/organisms/systems/brain.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

using brain::Brains;

// Signals run from -1 to 1. A product with a weight counts in steps of 2^-12. A
// unit passes on twice the sum of its products, up to a full signal.
constexpr std::int16_t full_signal = 1 << 13;
constexpr int gain_shift = 2;
constexpr std::int16_t full_sum = full_signal >> gain_shift;

constexpr std::size_t signal_capacity = (block_capacity + genome_vector - 1) / genome_vector * genome_vector;
struct alignas(64) Signals : std::array<std::int16_t, signal_capacity> {};

constexpr Signals bias = [] {
  Signals ones{};
  ones.fill(full_signal);
  return ones;
}();

// What the senses tell the hidden units.
template <class Real>
class Inputs {
 public:
  HWY_INLINE Inputs(const Rules& rules, const GenomeLayout& layout, const Brains& brains,
                    const Percepts& percepts)
      : count_(brains.count), ahead_(percepts.ahead) {
    if (layout.senses.meal || layout.senses.threat || layout.senses.kin || layout.senses.whiskers) {
      for (std::size_t lane = 0; lane < count_; lane += lanes<Real>) {
        const Real sight = load<Real>(brains.traits.sight, lane);
        store(per_sight_, lane, only_if(sight >= std::numeric_limits<double>::min(), 1 / sight));
      }
    }
    if (layout.senses.meal) add_sightings(percepts.meal);
    if (layout.senses.threat) add_sightings(percepts.threat);
    if (layout.senses.kin) add_kin(percepts);
    if (layout.senses.whiskers) {
      for (const Column<double>& distance : percepts.wall) add_nearness(distance);
      for (const Column<double>& distance : percepts.harm) add_nearness(distance);
    }
    const double per_energy = 1 / rules.organisms.max_energy;
    if (layout.senses_energy)
      add([&](std::size_t lane) HWY_ATTR { return load<Real>(brains.energy, lane) * per_energy; });
  }

  std::span<const Signals> signals() const { return std::span(signals_).first(size_); }

 private:
  template <class Value>
  HWY_INLINE void add(Value value) {
    Signals& signals = signals_[size_++];
    alignas(64) Column<double> steps;
    for (std::size_t lane = 0; lane < count_; lane += lanes<Real>)
      store(steps, lane, clamp<Real>(value(lane), -1, 1) * static_cast<double>(full_signal));
    for (std::size_t lane = 0; lane < count_; ++lane)
      signals[lane] = static_cast<std::int16_t>(static_cast<int>(steps[lane]));
    for (std::size_t lane = count_; lane % genome_vector != 0; ++lane) signals[lane] = 0;
  }

  // How far ahead and how far to the left it points, times a factor.
  template <class Factor>
  HWY_INLINE void add_vector(const Vectors& vectors, Factor factor) {
    add([&](std::size_t lane) HWY_ATTR {
      return (load<Real>(vectors.x, lane) * load<Real>(ahead_.x, lane) +
              load<Real>(vectors.y, lane) * load<Real>(ahead_.y, lane)) *
             factor(lane);
    });
    add([&](std::size_t lane) HWY_ATTR {
      return (load<Real>(vectors.y, lane) * load<Real>(ahead_.x, lane) -
              load<Real>(vectors.x, lane) * load<Real>(ahead_.y, lane)) *
             factor(lane);
    });
  }

  // 1 at hand, and 0 at the end of its sight and beyond.
  HWY_INLINE Real nearness(Real distance, std::size_t lane) const {
    return only_if(distance < out_of_sight, 1 - distance * load<Real>(per_sight_, lane));
  }

  HWY_INLINE void add_nearness(Reads distance) {
    add([&](std::size_t lane) HWY_ATTR { return nearness(load<Real>(distance, lane), lane); });
  }

  HWY_INLINE void add_sightings(const Sightings& it) {
    alignas(64) Column<double> per_distance;
    add([&](std::size_t lane) HWY_ATTR {
      const Real distance = sqrt(load<Real>(it.distance, lane));
      store(per_distance, lane, only_if(distance > 0, 1 / distance));
      return nearness(distance, lane);
    });
    add_vector(it.offset, [&](std::size_t lane) HWY_ATTR { return load<Real>(per_distance, lane); });
  }

  HWY_INLINE void add_kin(const Percepts& percepts) {
    constexpr double half_signal_at = 4;
    add([&](std::size_t lane) HWY_ATTR {
      const Real count = load<Real>(percepts.kin_count, lane);
      return count / (count + half_signal_at);
    });
    const auto in_sights = [&](std::size_t lane) HWY_ATTR { return load<Real>(per_sight_, lane); };
    add_vector(percepts.center, in_sights);
    add_vector(percepts.crowding, in_sights);
    add_vector(percepts.kin_ahead, [](std::size_t /*lane*/) { return 1.0; });
  }

  std::array<Signals, GenomeLayout::most_inputs> signals_;
  Column<double> per_sight_;
  std::size_t count_;
  const Vectors& ahead_;
  std::size_t size_ = 0;
};

// Those of one unit, for a block.
struct Weights {
  ReadsGenomes pairs;
  std::size_t first;
  std::size_t last_place;  // Of the genome.

  const std::int16_t* pair_of(std::size_t source) const {
    return pairs[std::min((first + source) / 2, last_place)];
  }
  // It brings the weight into the upper half.
  int shift_of(std::size_t source) const { return static_cast<int>((first + source) % 2 * 8); }
};

// Sums saturate, so the order of the sources is part of the rule.
HWY_INLINE void fire_plainly(std::span<const std::int16_t* const> sources, Weights weights, std::size_t count,
                             Signals& unit) {
  for (std::size_t lane = 0; lane < count; ++lane) {
    int sum = 0;
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const auto weight = static_cast<std::int16_t>(weights.pair_of(i)[lane] << weights.shift_of(i) & 0xff00);
      sum = std::clamp(sum + (weight * sources[i][lane] >> 16), -32768, 32767);
    }
    unit[lane] = static_cast<std::int16_t>(std::clamp<int>(sum, -full_sum, full_sum) * (1 << gain_shift));
  }
}

HWY_INLINE void fire_in_vectors(std::span<const std::int16_t* const> sources, Weights weights,
                                std::size_t count, Signals& unit) {
  constexpr hn::CappedTag<std::int16_t, genome_vector> tag;
  constexpr std::size_t lookahead = 6;  // In weights.
  const auto for_each_vector = [&](auto work) HWY_ATTR {
    for (std::size_t lane = 0; lane < count; lane += hn::MaxLanes(tag))
      hn::Store(work(lane, hn::Load(tag, &unit[lane])), tag, &unit[lane]);
  };
  std::fill_n(unit.begin(), (count + genome_vector - 1) / genome_vector * genome_vector, 0);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const std::int16_t* pairs = weights.pair_of(i);
    const std::int16_t* later = weights.pair_of(i + lookahead);
    const std::int16_t* source = sources[i];
    const auto add = [&](std::size_t lane, auto sum, auto weight) HWY_ATTR {
      return hn::SaturatedAdd(sum, hn::MulHigh(weight, hn::LoadU(tag, source + lane)));
    };
    if (weights.shift_of(i) == 0) {
      for_each_vector([&](std::size_t lane, auto sum) HWY_ATTR {
        prefetch_far(later + lane);
        return add(lane, sum, hn::And(hn::LoadU(tag, pairs + lane), hn::Set(tag, -256)));
      });
    } else {
      for_each_vector([&](std::size_t lane, auto sum) HWY_ATTR {
        return add(lane, sum, hn::ShiftLeft<8>(hn::LoadU(tag, pairs + lane)));
      });
    }
  }
  for_each_vector([&](std::size_t /*lane*/, auto sum) HWY_ATTR {
    return hn::ShiftLeft<gain_shift>(hn::Min(hn::Max(sum, hn::Set(tag, -full_sum)), hn::Set(tag, full_sum)));
  });
}

// Short ticks replace only a share of it, so that it reaches as far back in time at any timestep. The change
// is dithered, or a small one would be rounded away.
HWY_INLINE void remember(const Signals& unit, std::size_t count, double share, double dither,
                         std::int16_t* memory) {
  if (share >= 1) {
    std::copy_n(unit.begin(), count, memory);
    return;
  }
  for (std::size_t lane = 0; lane < count; ++lane)
    memory[lane] =
        static_cast<std::int16_t>(memory[lane] + std::floor((unit[lane] - memory[lane]) * share + dither));
}

template <class Real>
void think_in(const Rules& rules, const GenomeLayout& layout, const Brains& brains, const Percepts& percepts,
              Writes turn, Writes thrust) {
  const std::size_t count = brains.count;
  const WritesGenomes genomes = brains.genomes;
  std::array<const std::int16_t*, 1 + GenomeLayout::most_inputs + max_hidden_units> sources{bias.data()};
  Weights weights{{genomes[layout.own_genes], genomes.stride}, 0, layout.size() - 1 - layout.own_genes};
  const auto fire = [&](std::size_t source_count, Signals& unit) HWY_ATTR {
    if constexpr (is_tuned<Real>) {
      fire_in_vectors(std::span(sources).first(source_count), weights, count, unit);
    } else {
      fire_plainly(std::span(sources).first(source_count), weights, count, unit);
    }
    weights.first += source_count;
  };

  const Inputs<Real> inputs(rules, layout, brains, percepts);
  for (std::size_t i = 0; i < layout.inputs; ++i) sources[1 + i] = inputs.signals()[i].data();
  for (std::size_t i = 0; i < layout.hidden; ++i)
    sources[1 + layout.inputs + i] = genomes[layout.first_memory() + i];
  std::array<Signals, max_hidden_units> hidden;
  for (std::size_t i = 0; i < layout.hidden; ++i) fire(1 + layout.inputs + layout.hidden, hidden[i]);

  for (std::size_t i = 0; i < layout.hidden; ++i) {
    remember(hidden[i], count, rules.dt / reference_time, Dice(brains.tick).unit(),
             genomes[layout.first_memory() + i]);
    sources[1 + i] = hidden[i].data();
  }
  Signals turning;
  Signals thrusting;
  fire(1 + layout.hidden, turning);
  fire(1 + layout.hidden, thrusting);
  const double dt = rules.dt;
  for (std::size_t lane = 0; lane < count; ++lane) {
    const double most = brains.traits.turn_rate[lane] * dt;
    turn[lane] = turning[lane] * (1.0 / full_signal) * (most < exact::pi ? most : exact::pi);
    thrust[lane] = (thrusting[lane] + full_signal) * (0.5 / full_signal);
  }
}

void think_tuned(const Rules& rules, const GenomeLayout& layout, const Brains& brains,
                 const Percepts& percepts, Writes turn, Writes thrust) {
  think_in<Wide>(rules, layout, brains, percepts, turn, thrust);
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(think_tuned);

brain::Think* brain::think(KernelChoice choice) {
  return choice.pick(HWY_STATIC_DISPATCH(think_in<double>), HWY_DISPATCH_TABLE(think_tuned));
}

}  // namespace loam
#endif
