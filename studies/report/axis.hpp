#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace loam::studies {

enum class Scale : std::uint8_t { linear, from_zero, log2, log10 };

struct Axis {
  std::string label;
  Scale scale = Scale::linear;
  std::vector<std::string> categories;  // If there are any, value i stands for categories[i].

  bool can_show(double value) const;
};

// An axis fitted to its data, with round numbers at both ends.
class Ruler {
 public:
  struct Mark {
    double value;
    std::string label;
  };

  // Skips the values that the axis cannot show.
  Ruler(const Axis& axis, const std::vector<double>& values);

  // From 0 at the low end to 1 at the high end.
  double place(double value) const;
  const std::vector<Mark>& marks() const { return marks_; }

 private:
  void fit_categories(const std::vector<std::string>& categories);
  void fit_linear(double least, double most);
  void fit_powers(double base, double least, double most);

  bool logarithmic_;
  double low_ = 0;
  double high_ = 1;
  std::vector<Mark> marks_;
};

}  // namespace loam::studies
