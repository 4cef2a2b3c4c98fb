#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string_view>
#include <utility>

namespace loam {

// Writes fields as big-endian bytes, the same on every machine, and hands them on in large pieces.
class FieldWriter {
 public:
  using Sink = std::function<void(std::span<const std::uint8_t>)>;

  explicit FieldWriter(Sink sink) : sink_(std::move(sink)) {}

  void u8(std::uint8_t value) { put(value); }
  void u16(std::uint16_t value) { put(value); }
  void u32(std::uint32_t value) { put(value); }
  void u64(std::uint64_t value) { put(value); }
  void f64(double value) { put(std::bit_cast<std::uint64_t>(value)); }

  void bytes(std::span<const std::uint8_t> data) {
    if (data.size() > buffer_.size() - used_) flush();
    if (data.size() > buffer_.size()) {
      sink_(data);
    } else if (!data.empty()) {
      std::memcpy(&buffer_[used_], data.data(), data.size());
      used_ += data.size();
    }
  }

  // A u32 length, then the bytes.
  void text(std::string_view value) {
    u32(static_cast<std::uint32_t>(value.size()));
    for (const char letter : value) u8(static_cast<std::uint8_t>(letter));
  }

  void flush() { sink_(std::span(buffer_).first(std::exchange(used_, 0))); }

 private:
  template <std::unsigned_integral Word>
  void put(Word value) {
    if (sizeof value > buffer_.size() - used_) flush();
    std::array<std::uint8_t, sizeof value> big_endian{};
    for (std::size_t i = 0; i < sizeof value; ++i) {
      big_endian[i] = static_cast<std::uint8_t>(value >> 8 * (sizeof value - 1 - i));
    }
    std::memcpy(&buffer_[used_], big_endian.data(), sizeof value);
    used_ += sizeof value;
  }

  Sink sink_;
  std::array<std::uint8_t, 16384> buffer_{};
  std::size_t used_ = 0;
};

}  // namespace loam
