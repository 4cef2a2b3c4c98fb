#include "studies/report/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "studies/report/markup.hpp"

namespace loam::studies {
namespace {

constexpr double page_width = 520;
constexpr double frame_left = 84;
constexpr double frame_right = page_width - 22;
constexpr double frame_top = 34;
constexpr double frame_bottom = 274;
constexpr double legend_top = frame_bottom + 60;
constexpr double legend_row = 18;
constexpr double letter_width = 6.4;

// Okabe and Ito's colours, which stay apart for colour-blind readers.
constexpr std::array inks = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"};
// Circle, square, triangle and diamond, as paths from their centres.
constexpr std::array markers = {"m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0", "m-3-3h6v6h-6z",
                                "m0-4.5l4 7.5h-8z", "m0-4.5l4.5 4.5-4.5 4.5-4.5-4.5z"};

struct Pen {
  Stroke stroke;
  std::size_t number;

  const char* ink() const { return stroke == Stroke::guide ? "#888888" : inks[number % inks.size()]; }

  std::string line(const std::string& path) const {
    if (stroke == Stroke::points || path.empty()) return "";
    if (stroke == Stroke::band) {
      return fmt::format(
          "<path d='{0}z' fill='{1}' stroke='{1}' stroke-width='1.6' stroke-linejoin='round' "
          "opacity='0.7'/>\n",
          path, ink());
    }
    const char* dashes = stroke == Stroke::predicted ? "6 4" : "none";
    return fmt::format(
        "<path d='{}' fill='none' stroke='{}' stroke-width='{}' stroke-dasharray='{}' "
        "stroke-linejoin='round' stroke-linecap='round'/>\n",
        path, ink(), stroke == Stroke::guide ? 1 : 1.6, dashes);
  }

  std::string marker(double x, double y) const {
    if (stroke != Stroke::measured && stroke != Stroke::points) return "";
    return fmt::format("<path d='M{:.1f} {:.1f}{}' fill='{}'/>\n", x, y, markers[number % markers.size()],
                       ink());
  }

  std::string error_bar(double x, double from, double to) const {
    return fmt::format("<path d='M{:.1f} {:.1f}h8m-4 0V{:.1f}m-4 0h8' fill='none' stroke='{}'/>\n", x - 4,
                       from, to, ink());
  }
};

std::string label_at(double x, double y, const char* anchor, const std::string& text, const char* more = "") {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}'{}>{}</text>\n", x, y, anchor, more,
                     escaped(text));
}

std::vector<double> values_of(const Plot& plot, std::initializer_list<double PlotPoint::*> members) {
  std::vector<double> values;
  for (const Series& series : plot.series) {
    for (const PlotPoint& point : series.points) {
      for (const auto member : members) values.push_back(point.*member);
    }
  }
  return values;
}

class Drawing {
 public:
  explicit Drawing(const Plot& plot)
      : plot_(plot),
        x_(plot.x, values_of(plot, {&PlotPoint::x})),
        y_(plot.y, values_of(plot, {&PlotPoint::y, &PlotPoint::low, &PlotPoint::high})) {
    draw_axes();
    std::size_t inks_used = 0;
    for (const Series& series : plot.series) {
      const Pen pen{series.stroke, series.stroke == Stroke::guide ? 0 : inks_used++};
      if (series.stroke == Stroke::band) {
        draw_band(series, pen);
      } else {
        draw_series(series, pen);
      }
      if (!series.name.empty()) add_to_legend(series.name, pen);
    }
  }

  std::string svg() const {
    const double height = legend_x_ == frame_left ? legend_top - 10 : legend_y_ + 12;
    return fmt::format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' role='img' "
        "font-family='Helvetica, Arial, sans-serif' font-size='12' fill='#222222'>\n"
        "<title>{2}</title>\n<rect width='{0}' height='{1}' fill='#ffffff'/>\n{3}</svg>\n",
        page_width, height, escaped(plot_.title), body_);
  }

 private:
  double across(double x) const { return frame_left + x_.place(x) * (frame_right - frame_left); }
  double down(double y) const { return frame_bottom - y_.place(y) * (frame_bottom - frame_top); }

  void draw_axes() {
    std::string grid;
    std::string frame = fmt::format("M{} {}V{}H{}", frame_left, frame_top, frame_bottom, frame_right);
    for (const auto& [value, label] : x_.marks()) {
      frame += fmt::format("M{:.1f} {}v4", across(value), frame_bottom);
      body_ += label_at(across(value), frame_bottom + 18, "middle", label);
    }
    for (const auto& [value, label] : y_.marks()) {
      grid += fmt::format("M{} {:.1f}H{}", frame_left, down(value), frame_right);
      frame += fmt::format("M{} {:.1f}h-4", frame_left, down(value));
      body_ += label_at(frame_left - 8, down(value) + 4, "end", label);
    }
    body_ += fmt::format("<path d='{}' stroke='#e6e6e6'/>\n<path d='{}' fill='none' stroke='#222222'/>\n",
                         grid, frame);
    body_ += label_at(frame_left, 18, "start", plot_.title, " font-size='14' font-weight='bold'");
    body_ += label_at((frame_left + frame_right) / 2, frame_bottom + 38, "middle", plot_.x.label);
    body_ +=
        label_at(-(frame_top + frame_bottom) / 2, 16, "middle", plot_.y.label, " transform='rotate(-90)'");
  }

  void draw_series(const Series& series, const Pen& pen) {
    std::string path;
    std::string marks;
    for (const auto& [x, y, low, high] : series.points) {
      if (!plot_.x.can_show(x) || !plot_.y.can_show(y)) continue;
      path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', across(x), down(y));
      if (low < high && plot_.y.can_show(low) && plot_.y.can_show(high)) {
        marks += pen.error_bar(across(x), down(low), down(high));
      }
      marks += pen.marker(across(x), down(y));
    }
    body_ += pen.line(path) + marks;
  }

  // Out along the highs, and back along the lows.
  void draw_band(const Series& series, const Pen& pen) {
    std::string path;
    const auto add = [&](double x, double y) {
      path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', across(x), down(y));
    };
    for (const PlotPoint& it : series.points) add(it.x, it.high);
    for (std::size_t i = series.points.size(); i-- > 0;) add(series.points[i].x, series.points[i].low);
    body_ += pen.line(path);
  }

  void add_to_legend(const std::string& name, const Pen& pen) {
    const double width = 28 + letter_width * static_cast<double>(name.size());
    if (legend_x_ > frame_left && legend_x_ + width > page_width) {
      legend_x_ = frame_left;
      legend_y_ += legend_row;
    }
    body_ += pen.line(fmt::format("M{:.1f} {}h22", legend_x_, legend_y_ - 4));
    body_ += pen.marker(legend_x_ + 11, legend_y_ - 4) + label_at(legend_x_ + 28, legend_y_, "start", name);
    legend_x_ += width + 14;
  }

  const Plot& plot_;
  Ruler x_;
  Ruler y_;
  std::string body_;
  double legend_x_ = frame_left;
  double legend_y_ = legend_top;
};

}  // namespace

std::string to_svg(const Plot& plot) { return Drawing(plot).svg(); }

}  // namespace loam::studies
