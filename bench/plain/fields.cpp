// Gray-Scott by hand: one pass over rows of binary32, which the compiler vectorises. And a mere copy of a
// field, which no kernel that reads and writes it can beat.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string_view>
#include <utility>
#include <vector>

#include "bench/plain/arguments.hpp"

namespace plain {
namespace {

constexpr const char* usage =
    "Usage: plain_fields react|copy SIDE TICKS\n"
    "Runs Gray-Scott on a torus, or copies its v to and fro. Prints the mean of v, then milliseconds for a "
    "tick.";

// It has a ring of ghost cells.
class Grid {
 public:
  Grid(int side, float inside_seeds, float elsewhere) : side_(side), values_((side_ + 2) * (side_ + 2)) {
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) row(y)[x] = x % 32 < 8 && y % 32 < 8 ? inside_seeds : elsewhere;
    }
  }

  float* row(std::ptrdiff_t y) { return &values_[(y + 1) * (side_ + 2) + 1]; }

  void fill_ghosts() {
    std::copy_n(row(side_ - 1), side_, row(-1));
    std::copy_n(row(0), side_, row(side_));
    for (int y = 0; y < side_; ++y) {
      row(y)[-1] = row(y)[side_ - 1];
      row(y)[side_] = row(y)[0];
    }
  }

  double mean() {
    double sum = 0;
    for (int y = 0; y < side_; ++y) {
      for (int x = 0; x < side_; ++x) sum += row(y)[x];
    }
    return sum / static_cast<double>(side_ * side_);
  }

 private:
  std::ptrdiff_t side_;
  std::vector<float> values_;
};

[[gnu::noinline]] void react(const float* u, const float* v, float* __restrict new_u, float* __restrict new_v,
                             int side) {
  constexpr float feed = 0.035F;
  constexpr float loss = 0.06F;
  const auto laplacian = [up = side + 2](const float* at) {
    return at[-1] + at[1] + at[-up] + at[up] - 4 * *at;
  };
  for (int x = 0; x < side; ++x) {
    const float spread_u = u[x] + 0.16F * laplacian(u + x);
    const float spread_v = v[x] + 0.08F * laplacian(v + x);
    const float active = spread_v > 1e-12F ? spread_v : 0;  // Subnormal products are slow.
    const float growth = spread_u * active * active;
    new_u[x] = spread_u + feed * (1 - spread_u) - growth;
    new_v[x] = spread_v + growth - (feed + loss) * spread_v;
  }
}

}  // namespace
}  // namespace plain

int main(int argc, char** argv) {
  using namespace plain;
  if (argc != 4) return refuse(usage);
  const std::string_view task = argv[1];
  const int side = number_in(argv[2], 1, 32'768).value_or(0);
  const int ticks = ticks_in(argv[3]).value_or(0);
  if ((task != "react" && task != "copy") || side == 0 || ticks == 0) return refuse(usage);

  Grid u(side, 0.5, 1);
  Grid v(side, 0.25, 0);
  Grid new_u = u;
  Grid new_v = v;
  const auto start = std::chrono::steady_clock::now();
  for (int tick = 0; tick < ticks; ++tick) {
    if (task == "copy") {
      new_v = v;
    } else {
      u.fill_ghosts();
      v.fill_ghosts();
      for (int y = 0; y < side; ++y) react(u.row(y), v.row(y), new_u.row(y), new_v.row(y), side);
      std::swap(u, new_u);
    }
    std::swap(v, new_v);
  }
  const std::chrono::duration<double, std::milli> spent = std::chrono::steady_clock::now() - start;
  std::printf("%.9g\n%.6f\n", v.mean(), spent.count() / ticks);
}
