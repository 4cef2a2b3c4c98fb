#include "sim/settings/map.hpp"

#include <fmt/format.h>
#include <png.h>

#include "core/dice.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/worlds.hpp"

namespace loam::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::uint32_t air_color = 0x10131c, stone_color = 0x565b68, water_color = 0x2f7fd6,
                        sand_color = 0xdcbb7a;
constexpr std::uint32_t clear = 0xff000000;  // The top byte says how transparent a pixel is.
using Canvas = std::vector<std::vector<std::uint32_t>>;

struct Encoding {
  int type = PNG_COLOR_TYPE_RGB_ALPHA;
  int depth = 8;
  int interlace = PNG_INTERLACE_NONE;
  double gamma = 0;
  int missing_colors = 0;  // From the end of its palette.
  int spare_alphas = 0;
};

std::vector<std::uint32_t> colors_in(const Canvas& canvas) {
  std::vector<std::uint32_t> colors;
  for (const auto& row : canvas) {
    for (const std::uint32_t it : row) {
      if (std::ranges::find(colors, it) == colors.end()) colors.push_back(it);
    }
  }
  return colors;
}

std::vector<png_byte> samples_of(const std::vector<std::uint32_t>& row, const Encoding& as,
                                 const std::vector<std::uint32_t>& palette) {
  std::vector<png_byte> bytes;
  const auto add = [&](std::uint32_t sample) {
    bytes.insert(bytes.end(), as.depth == 16 ? 2 : 1, static_cast<png_byte>(sample));
  };
  for (const std::uint32_t it : row) {
    if (as.type == PNG_COLOR_TYPE_PALETTE) {
      add(static_cast<std::uint32_t>(std::ranges::find(palette, it) - palette.begin()));
    } else if ((as.type & PNG_COLOR_MASK_COLOR) == 0) {
      add((it & 0xff) >> std::max(8 - as.depth, 0));
    } else {
      for (const int shift : {16, 8, 0}) add(it >> shift);
    }
    if ((as.type & PNG_COLOR_MASK_ALPHA) != 0) add(~it >> 24);
  }
  return bytes;
}

class Maps : public testing::Test {
 protected:
  void save(const Canvas& canvas, const Encoding& as = {}) const {
    std::string file;
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(
        png, &file,
        [](png_structp to, png_bytep bytes, std::size_t count) {
          static_cast<std::string*>(png_get_io_ptr(to))->append(bytes, bytes + count);
        },
        [](png_structp) {});
    png_set_IHDR(png, info, static_cast<png_uint_32>(canvas[0].size()),
                 static_cast<png_uint_32>(canvas.size()), as.depth, as.type, as.interlace, 0, 0);
    const std::vector<std::uint32_t> colors =
        as.type == PNG_COLOR_TYPE_PALETTE ? colors_in(canvas) : std::vector<std::uint32_t>{};
    std::vector<png_color> palette;
    std::vector<png_byte> alphas;
    for (const std::uint32_t it : colors) {
      palette.push_back(
          {static_cast<png_byte>(it >> 16), static_cast<png_byte>(it >> 8), static_cast<png_byte>(it)});
      alphas.push_back(static_cast<png_byte>(~it >> 24));
    }
    if (!colors.empty()) {
      palette.resize(palette.size() - as.missing_colors);
      alphas.resize(palette.size() + as.spare_alphas);
      png_set_check_for_invalid_index(png, 0);
      png_set_PLTE(png, info, palette.data(), static_cast<int>(palette.size()));
    }
    if (as.gamma > 0) png_set_gAMA(png, info, as.gamma);
    png_write_info(png, info);
    if (!alphas.empty())
      png_write_chunk(png, reinterpret_cast<png_const_bytep>("tRNS"), alphas.data(), alphas.size());
    png_set_packing(png);
    for (int pass = png_set_interlace_handling(png); pass > 0; --pass) {
      for (const auto& row : canvas) png_write_row(png, samples_of(row, as, colors).data());
    }
    png_write_end(png, nullptr);
    png_destroy_write_struct(&png, &info);
    folder.write("maps/cave.png", file);
  }

  Scenario read(const std::string& more = "", const std::vector<std::string>& changes = {}) const {
    return load_with_warnings(folder.write("maps/cave.toml", "terrain.image = 'cave.png'\n" + more), changes);
  }

  // The first letter of each cell's material.
  static std::vector<std::string> letters(const Settings& settings) {
    const World world(settings);
    EXPECT_THAT(world.validate(), testing::IsEmpty());
    std::vector<std::string> rows;
    for (auto y = static_cast<int>(settings.height) - 1; y >= 0; --y) {
      rows.emplace_back();
      for (int x = 0; x < settings.width; ++x)
        rows.back() += world.material_at(x, y).name == "sand" ? 'n' : world.material_at(x, y).name[0];
    }
    return rows;
  }

  ScratchFolder folder;
  const Canvas cave{{air_color, air_color, sand_color}, {stone_color, water_color, stone_color}};
};

TEST_F(Maps, EveryEncodingOfColorGivesTheSameCells) {
  for (const Encoding as : {Encoding{PNG_COLOR_TYPE_RGB, 8},
                            {PNG_COLOR_TYPE_RGB, 16},
                            {PNG_COLOR_TYPE_RGB_ALPHA, 8},
                            {PNG_COLOR_TYPE_RGB_ALPHA, 16},
                            {PNG_COLOR_TYPE_PALETTE, 2},
                            {PNG_COLOR_TYPE_PALETTE, 8}}) {
    for (const int interlace : {PNG_INTERLACE_NONE, PNG_INTERLACE_ADAM7}) {
      save(cave, {as.type, as.depth, interlace, interlace == PNG_INTERLACE_NONE ? 0 : 1.0});
      EXPECT_THAT(letters(read().settings), ElementsAre("aan", "sws")) << as.type << ' ' << as.depth;
      EXPECT_THAT(read().warnings, testing::IsEmpty());
    }
  }
}

TEST_F(Maps, APaletteNamesGreysEitherWayRound) {
  for (const int depth : {1, 2, 4, 8, 16}) {
    save({{0, 0xffffff}, {0xffffff, 0}}, {PNG_COLOR_TYPE_GRAY, depth});
    for (const char* palette : {"{ '#000000' = 'Stone', '#FFFFFF' = 'air' }",
                                "{ stone = ['#000000', '#010101'], air = '#ffffff' }"})
      EXPECT_THAT(letters(read(std::string("terrain.palette = ") + palette).settings),
                  ElementsAre("sa", "as"))
          << depth;
  }
}

TEST_F(Maps, WithAPaletteOnlyItsColorsAttractButAMaterialsOwnStillCounts) {
  save({{0x505050, water_color, water_color + 1, 0xa0a0a0}});
  EXPECT_THAT(letters(read("terrain.palette = { dirt = '#000000', air = '#ffffff' }").settings),
              ElementsAre("dwaa"));
}

TEST_F(Maps, APixelThatIsMoreThanHalfTransparentIsAir) {
  for (const int type : {PNG_COLOR_TYPE_RGB_ALPHA, PNG_COLOR_TYPE_PALETTE}) {
    save({{stone_color | clear, stone_color | 0x80000000, stone_color | 0x7f000000}}, {type});
    EXPECT_THAT(letters(read().settings), ElementsAre("aas"));
  }
}

TEST_F(Maps, ASoftEdgeHoldsNoThirdMaterial) {
  const auto blend = [](std::uint32_t one, std::uint32_t other, std::uint32_t fifths) {
    std::uint32_t color = 0;
    for (const int shift : {0, 8, 16})
      color |= ((one >> shift & 0xff) * (5 - fifths) + (other >> shift & 0xff) * fifths) / 5 << shift;
    return color;
  };
  for (const auto& [color, row] :
       {std::pair(stone_color, "aaasss"), {sand_color, "aaannn"}, {0xff6420, "aaalll"}}) {
    save({{air_color, air_color, blend(air_color, color, 2), blend(air_color, color, 3), color, color}});
    EXPECT_THAT(letters(read().settings), ElementsAre(row));
  }
  save({{blend(air_color, stone_color, 3)}});
  EXPECT_THAT(letters(read().settings), ElementsAre("o")) << "by itself it is nearest to obsidian";
}

TEST_F(Maps, PixelsFarFromEveryColorAreCounted) {
  save({{0xff00ff, stone_color + 0x050505, 0xff00ff}, {air_color, air_color, air_color}});
  EXPECT_THAT(read().warnings,
              ElementsAre(HasSubstr(
                  "cave.png: 2 pixels of 6 are far from every color; #ff00ff at cell (0, 1) became ruby")));
}

TEST_F(Maps, ShadesThatAllBecomeOneMaterialAreAWarning) {
  save({{0, 0x010101}}, {PNG_COLOR_TYPE_GRAY});
  EXPECT_THAT(read("terrain.palette = { stone = '#000000', air = '#ffffff' }").warnings,
              ElementsAre(HasSubstr("every pixel became stone")));
}

TEST_F(Maps, FillsComeAfterItAndALargerWorldIsAirAroundIt) {
  save(cave);
  EXPECT_THAT(letters(read("world = { width = 4, height = 3 }\nterrain.fill = [{ material = 'gold', x = 0, y "
                           "= 0, width = 1, height = 1 }]")
                          .settings),
              ElementsAre("aaaa", "aana", "gwsa"));
  EXPECT_THAT([&] { read("world.width = 2"); },
              throws_with("it is 3 x 2, and does not fit into a world of 2 x 2"));
  EXPECT_THAT([&] { read("terrain.generator = 'caverns'"); }, throws_with("not from both"));
}

TEST_F(Maps, ALargerSizeRepeatsIt) {
  save(cave);
  EXPECT_THAT(letters(tiled(read("world = { width = 4, height = 3 }").settings, 4)),
              ElementsAre("aaaaaaaa", "aanaaana", "swsaswsa", "aaaaaaaa", "aanaaana", "swsaswsa"));
}

TEST_F(Maps, ItsWorldMovesAsOneThatFillsHaveMadeAndNeedsTheFileNoMore) {
  Canvas canvas(150, std::vector(200, air_color));
  std::vector<std::string> fills{"world={width=200,height=150}"};
  for (int y = 0; y < 150; ++y) {
    const int x = Dice(y).between(0, 120);
    std::fill_n(canvas[149 - y].begin() + x, 70, std::array{stone_color, water_color, sand_color}[y % 3]);
    fills.push_back(fmt::format("terrain.fill[+]={{material='{}',x={},y={},width=70,height=1}}",
                                std::array{"stone", "water", "sand"}[y % 3], x, y));
  }
  save(canvas);
  World drawn(read().settings);
  World filled(parse_scenario("", fills));
  remove_all(folder / "maps");
  EXPECT_EQ(parse_scenario(scenario_text(drawn.settings())), drawn.settings());
  World restored = World::from_bytes(drawn.to_bytes());
  for (World* it : {&drawn, &filled, &restored}) it->run(60);
  EXPECT_EQ(drawn.cells(), filled.cells());
  EXPECT_EQ(drawn.state_hash(), restored.state_hash());
}

TEST_F(Maps, AFileThatIsCutOrDamagedAnywhereIsRefused) {
  save(cave, {.type = PNG_COLOR_TYPE_PALETTE, .gamma = 0.5});  // With parts that a reader may skip.
  const std::string whole = folder.read("maps/cave.png");
  for (std::size_t i = 0; i < whole.size(); ++i) {
    std::string damaged = whole;
    damaged[i] ^= 0x10;
    for (const std::string& file : {whole.substr(0, i), damaged}) {
      folder.write("maps/cave.png", file);
      EXPECT_THAT([&] { read(); }, throws_with("cave.toml:1: terrain.image: ")) << i;
    }
  }
}

TEST_F(Maps, APaletteThatDoesNotFitIsNamed) {
  for (const int depth : {4, 8}) {
    save(cave, {.type = PNG_COLOR_TYPE_PALETTE, .depth = depth, .missing_colors = 1});
    EXPECT_THAT([&] { read(); }, throws_with("a pixel has the index 3, and its palette has only 3 colors"));
    save(cave, {.type = PNG_COLOR_TYPE_PALETTE, .depth = depth, .spare_alphas = 1});
    EXPECT_THAT([&] { read(); }, throws_with("transparent colors is too long for its palette"));
  }
}

TEST_F(Maps, OtherFaultsNameTheirCause) {
  EXPECT_THAT([&] { read(); }, throws_with("cave.png: cannot be read: No such file"));
  folder.write("maps/cave.png", "\xff\xd8\xff\xe0 a JPEG");
  EXPECT_THAT([&] { read(); }, throws_with("it is no PNG"));
  // The header of 50,000 x 50,000 pixels, and the start of their data.
  folder.write(
      "maps/cave.png",
      std::string("\211PNG\15\12\32\12\0\0\0\15IHDR\0\0\303P\0\0\303P\10\2\0\0\0\304\315\252\235\0\0\0cIDAT",
                  41));
  EXPECT_THAT([&] { read(); }, throws_with("it has 50,000 x 50,000 pixels; the limit is 100,000,000"));
  save(cave);
  EXPECT_THAT([&] { read("terrain.palette = { '#000000' = 'ston' }"); }, throws_with("did you mean stone?"));
  EXPECT_THAT([&] { read("terrain.palette = { stone = 'black' }"); }, throws_with("is a color such as"));
  EXPECT_THAT([&] { read("terrain.palette = { stone = '#000000', air = '#000000' }"); },
              throws_with("named twice"));
  EXPECT_THAT([] { parse_scenario("terrain.palette = { stone = '#000000' }"); },
              throws_with("needs terrain.image"));
}

TEST(MapRows, HoldAnyCells) {
  for (int seed = 0; seed < 50; ++seed) {
    std::vector<std::uint8_t> cells;
    for (int run = 0; run < 20; ++run)
      cells.insert(cells.end(), Dice(seed).with(run).between(1, 12),
                   static_cast<std::uint8_t>(Dice(seed).with(run, 1).between(0, 249)));
    std::vector<std::uint8_t> read;
    EXPECT_EQ(for_each_run(map_row_of(cells),
                           [&](auto /*x*/, auto length, auto cell) {
                             read.insert(read.end(), length, static_cast<std::uint8_t>(cell));
                           }),
              cells.size());
    EXPECT_EQ(read, cells);
  }
}

TEST(MapRows, ThatAreWrongAreNamed) {
  const auto with_rows = [](const std::string& rows) {
    return [rows] { parse_scenario("terrain.map = { legend = ['air', 'stone'], rows = " + rows + " }"); };
  };
  EXPECT_NO_THROW(with_rows("['3a', 'a2b']")());
  EXPECT_THAT(with_rows("['3a', '2a']"), throws_with("row 2 has 2 cells, and the first 3"));
  EXPECT_THAT(with_rows("['3c']"), throws_with("beyond terrain.map.legend"));
  for (const char* row : {"['3']", "['0a']", "['a b']", "['99999999999a']", "['']", "['-1a']"})
    EXPECT_THAT(with_rows(row), throws_with("row 1 must be like")) << row;
}

TEST(AppendedItems, GoToTheEndOfAnyList) {
  const Settings before = load_scenario("terrarium");
  const Settings after = load_scenario(
      "terrarium", {"terrain.fill[+]={material='oil',x=1,y=2,width=3,height=4,every=5,until=60}",
                    "terrain.fill[+]={material='acid',x=0,y=0,width=1,height=1}",
                    "resources.patch[+]={x=0,y=0,width=9,height=9,spawn_rate=1}"});
  std::vector<Fill> fills = before.terrain->fills;
  fills.push_back({.material = "oil", .x = 1, .y = 2, .width = 3, .height = 4, .every = 5, .until = 60});
  fills.push_back({"acid"});
  EXPECT_EQ(after.terrain->fills, fills);
  EXPECT_EQ(after.life->resources.patches.size(), 1U);
  const std::vector<std::string> changes{"terrain.fill[+]={material='oil',x=0,y=0,width=1,height=1}",
                                         "terrain.fill[0].x=0", "terrain.fill[+].x=7"};
  EXPECT_EQ(load_scenario("rain", changes).terrain->fills.at(1).x, 7);
  EXPECT_THAT([] { load_scenario("rain", {"terrain.fill[+].x=1"}); }, throws_with("one whole table"));
  EXPECT_THAT([] { load_scenario("rain", {"terrain.fill[+]={x=1}"}); },
              throws_with("terrain.fill[1].material: is missing"));
  EXPECT_THAT([] { load_scenario("rain", {"terrain.fill[0].at=9", "terrain.fill[0].until=8"}); },
              throws_with("at = 9 is more than"));
}

}  // namespace
}  // namespace loam::test
