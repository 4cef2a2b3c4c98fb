#include "core/chunk_coord.hpp"

#include <gtest/gtest.h>

namespace loam {
namespace {

TEST(ChunkCoord, ACellSplitsIntoItsChunkAndPlaceAndBack) {
  const CellCoord cell{130, 63};
  EXPECT_EQ(cell.chunk(), (ChunkCoord{2, 0}));
  EXPECT_EQ(cell.column(), 2);
  EXPECT_EQ(cell.row(), 63);
  EXPECT_EQ(cell_of({2, 0}, 2, 63), cell);
}

TEST(ChunkCoord, ACellJustOutsideTheWorldIsInTheChunkBeforeTheFirst) {
  const CellCoord cell{-1, -1};
  EXPECT_EQ(cell.chunk(), (ChunkCoord{-1, -1}));
  EXPECT_EQ(cell_of(cell.chunk(), cell.column(), cell.row()), cell);
}

TEST(ChunkCoord, APartlyUsedChunkCounts) {
  EXPECT_EQ(chunks_to_cover(1), 1);
  EXPECT_EQ(chunks_to_cover(64), 1);
  EXPECT_EQ(chunks_to_cover(65), 2);
}

}  // namespace
}  // namespace loam
