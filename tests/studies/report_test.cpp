#include "studies/report/report.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "tests/support/scratch_folder.hpp"

namespace loam::studies {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::vector<std::string> labels_for(Scale scale, const std::vector<double>& values) {
  const Ruler ruler({.scale = scale}, values);
  std::vector<std::string> labels;
  for (const Ruler::Mark& mark : ruler.marks()) labels.push_back(mark.label);
  return labels;
}

TEST(Ruler, MarksRoundNumbersAroundTheData) {
  EXPECT_THAT(labels_for(Scale::linear, {0.12, 0.58}), ElementsAre("0.1", "0.2", "0.3", "0.4", "0.5", "0.6"));
  EXPECT_THAT(labels_for(Scale::from_zero, {72'000}), ElementsAre("0", "20k", "40k", "60k", "80k"));
  EXPECT_THAT(labels_for(Scale::log2, {1, 6}), ElementsAre("1", "2", "4", "8"));
  EXPECT_THAT(labels_for(Scale::log10, {0, 0.3, 100}), ElementsAre("0.1", "1", "10", "100"));
}

TEST(Plot, DrawsOnlyRealCoordinatesWhateverTheData) {
  const std::vector<std::vector<PlotPoint>> awkward = {
      {}, {{0, 0}}, {{5, 5}, {5, 5}}, {{1, NAN}, {2, INFINITY}, {3, -1}}, {{-1e308, 1e-320}, {1e308, 1e299}}};
  for (const Scale scale : {Scale::linear, Scale::from_zero, Scale::log10}) {
    for (const auto& points : awkward) {
      EXPECT_THAT(to_svg({.x = {.scale = scale}, .y = {.scale = scale}, .series = {{"a", points}}}),
                  Not(testing::ContainsRegex("nan|inf")));
    }
  }
}

TEST(Table, AlignsForPeopleAndIsExactForPrograms) {
  const Table table{.columns = {{"name", "Name"}, {"rate", "Rate"}, {"hidden", ""}},
                    .rows = {{"a", 1234567.8, true}, {"longer", 1.0 / 3, std::monostate()}}};
  EXPECT_EQ(to_text(table),
            "Name         Rate\n"
            "a       1,234,568\n"
            "longer      0.333\n");
  EXPECT_EQ(to_csv(table), "name,rate,hidden\na,1234567.8,true\nlonger,0.3333333333333333,\n");
}

TEST(Table, TextStaysTextInCsv) {
  const Table table{.columns = {{"a,b", ""}}, .rows = {{"say \"hi\"\n"}, {"=1+1"}, {"-2.5"}, {"-x"}}};
  EXPECT_EQ(to_csv(table), "\"a,b\"\n\"say \"\"hi\"\"\n\"\n'=1+1\n-2.5\n'-x\n");
}

TEST(Report, TextStaysTextInEveryPlaceOfThePage) {
  const std::string text = "<b>sand & 'salt'</b>";
  const Report report{text,
                      Tone::bad,
                      text,
                      {Facts{"", text, {{"a", text, text}}}, Table{"t", text, {{"c", text}}, {{text}}},
                       Plot{"", text, {text, Scale::linear, {text}}, {text}, {{text, {{0, 1}}}}},
                       Paragraph{text}, Listing{"l", text, text}}};
  const std::string html = to_html(report);
  EXPECT_THAT(html, Not(HasSubstr("<b>")));
  EXPECT_THAT(html, HasSubstr("&lt;b&gt;sand &amp; &#39;salt&#39;&lt;/b&gt;"));
}

TEST(Report, IsWrittenAsAPageJsonAndFigures) {
  const test::ScratchFolder folder;
  write_report(
      {.headline = "Fine",
       .blocks = {Facts{"", "", {{"ratio", "Ratio", 0.1}}}, Facts{"m", "", {{"path", "", "a\"\xff"}}},
                  Table{"rows", "", {{"n", "N"}}, {{std::uint64_t{3}}}}, Plot{.key = "speed"}}},
      folder.path());
  std::string json = folder.read("report.json");
  std::erase_if(json, [](char letter) { return letter == ' ' || letter == '\n'; });
  EXPECT_EQ(json, R"({"ratio":0.1,"m":{"path":"a\"�"},"rows":[{"n":3}]})");
  EXPECT_THAT(folder.read("speed.svg"), testing::StartsWith("<svg"));
  EXPECT_THAT(folder.read("report.html"), HasSubstr(folder.read("speed.svg")));
}

}  // namespace
}  // namespace loam::studies
