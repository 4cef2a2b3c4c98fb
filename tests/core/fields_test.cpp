#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "core/field_io.hpp"
#include "core/hash.hpp"

namespace loam {
namespace {

using Bytes = std::vector<std::uint8_t>;

Bytes written_by(FunctionRef<void(FieldWriter&)> write) {
  Bytes bytes;
  FieldWriter out([&](auto piece) { bytes.insert(bytes.end(), piece.begin(), piece.end()); });
  write(out);
  out.flush();
  return bytes;
}

// Three bytes at a time, so that fields straddle the pieces.
FieldReader reader_of(const Bytes& bytes) {
  return FieldReader([rest = std::span(bytes)](std::span<std::uint8_t> room) mutable {
    const std::size_t count = std::min<std::size_t>(3, rest.size());
    std::ranges::copy(rest.first(count), room.begin());
    rest = rest.subspan(count);
    return count;
  });
}

TEST(Fields, AreBigEndian) {
  const Bytes bytes = written_by([](FieldWriter& out) {
    out.u32(0x01020304);
    out.f64(-2);
    out.text("hi");
  });
  EXPECT_EQ(bytes, (Bytes{1, 2, 3, 4, 0xc0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 'h', 'i'}));
}

TEST(Fields, ReadBackAsWritten) {
  Bytes block(40'000);
  std::iota(block.begin(), block.end(), 0);
  const Bytes bytes = written_by([&](FieldWriter& out) {
    out.u8(200);
    out.bytes(block);
    for (std::uint64_t i = 0; i < 3000; ++i) out.u64(~i);
    out.f64(-0.0);
    out.text("café");
  });

  FieldReader in = reader_of(bytes);
  EXPECT_EQ(in.u8(), 200);
  Bytes read(block.size());
  in.bytes(read);
  EXPECT_EQ(read, block);
  for (std::uint64_t i = 0; i < 3000; ++i) ASSERT_EQ(in.u64(), ~i);
  EXPECT_TRUE(std::signbit(in.f64()));
  EXPECT_FALSE(in.at_end());
  EXPECT_EQ(in.text(5), "café");
  EXPECT_TRUE(in.at_end());
}

TEST(Fields, ThatAreCutOrTooLongAreRefused) {
  EXPECT_THROW(reader_of({1, 2, 3}).u32(), FieldError);
  EXPECT_THROW(reader_of({0, 0, 0, 2, 'h', 'i'}).text(1), FieldError);
  EXPECT_THROW(reader_of({255, 255, 255, 255, 'h'}).text(~std::size_t{0}), FieldError);
}

TEST(Hash, OfNothingIsTheKnownValueOfXxh3) {
  EXPECT_EQ(hash_fields([](FieldWriter&) {}), "99aa06d3014798d86001c324468d497f");
  EXPECT_EQ(hash_text(""), 0x2d06800538d394c2U);
}

TEST(Hash, SeesEveryByteHoweverTheyAreGrouped) {
  Bytes block(50'000, 7);
  const auto whole = [&](FieldWriter& out) { out.bytes(block); };
  const std::string hash = hash_fields(whole);
  EXPECT_EQ(hash, hash_fields([&](FieldWriter& out) {
              for (const std::uint8_t byte : block) out.u8(byte);
            }));
  block.back() ^= 1;
  EXPECT_NE(hash, hash_fields(whole));
}

}  // namespace
}  // namespace loam
