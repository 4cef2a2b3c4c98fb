// Pours sand from a moving spout, and keeps a picture up to date by reading only the chunks that changed.

#include <cstdlib>
#include <iostream>
#include <loam/world.hpp>
#include <string>
#include <vector>

int main() {
  constexpr int width = 256;
  constexpr int height = 128;
  loam::Settings settings;
  settings.width = width;
  settings.height = height;
  settings.terrain = loam::TerrainSettings{};
  loam::World world(settings);

  std::vector<std::string> picture(height, std::string(width, '?'));
  loam::SeenChunks seen;
  std::size_t chunks_read = 0;
  for (int frame = 0; frame < 600; ++frame) {
    if (frame < 400)
      world.paint({.material = "sand", .x = 20 + frame / 10, .y = 100, .width = 2, .height = 1});
    world.step();
    for (const loam::Chunk& chunk : world.changed_chunks(seen)) {
      ++chunks_read;
      for (int row = 0; row < chunk.height; ++row) {
        for (int column = 0; column < chunk.width; ++column)
          picture[chunk.y + row][chunk.x + column] = chunk.at(column, row).glyph[0];
      }
    }
  }

  for (int y = 20; y >= 0; --y) std::cout << picture[y].substr(0, 90) << '\n';
  std::cout << "Read " << chunks_read << " chunks instead of "
            << 600 * (width / loam::Chunk::side) * (height / loam::Chunk::side) << '\n';
  return picture[0][40] == world.material_at(40, 0).glyph[0] && world.material_at(40, 0).name == "sand"
             ? EXIT_SUCCESS
             : EXIT_FAILURE;
}
