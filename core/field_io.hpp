#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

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
#pragma GCC unroll 8  // Then it is one byte swap, also below -O3.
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

// The bytes do not hold the fields that were asked for.
class FieldError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Reads what a FieldWriter wrote. It trusts no length: memory grows only as bytes really arrive.
class FieldReader {
 public:
  // Fills the start of the span and says how many bytes that was. 0 means that there are no more.
  using Source = std::function<std::size_t(std::span<std::uint8_t>)>;

  explicit FieldReader(Source source) : source_(std::move(source)) {}

  std::uint8_t u8() { return get<std::uint8_t>(); }
  std::uint16_t u16() { return get<std::uint16_t>(); }
  std::uint32_t u32() { return get<std::uint32_t>(); }
  std::uint64_t u64() { return get<std::uint64_t>(); }
  double f64() { return std::bit_cast<double>(u64()); }

  void bytes(std::span<std::uint8_t> data) {
    while (!data.empty()) {
      if (at_end()) throw FieldError("it ends in the middle of a field");
      const std::size_t count = std::min(data.size(), filled_ - used_);
      std::memcpy(data.data(), &buffer_[used_], count);
      used_ += count;
      data = data.subspan(count);
    }
  }

  // A byte that is 0 or 1.
  bool flag() {
    const std::uint8_t byte = u8();
    if (byte > 1) throw FieldError("a flag is neither 0 nor 1");
    return byte == 1;
  }

  // Appends until there are `count`.
  void bytes(std::vector<std::uint8_t>& data, std::uint64_t count) {
    while (data.size() < count) {
      const std::size_t piece = std::min<std::uint64_t>(count - data.size(), 1 << 20);
      data.resize(data.size() + piece);
      bytes(std::span(data).last(piece));
    }
  }

  std::string text(std::size_t longest) {
    const std::size_t length = u32();
    if (length > longest) throw FieldError("a text is too long");
    std::string value;
    while (value.size() < length) value += static_cast<char>(u8());
    return value;
  }

  bool at_end() {
    if (used_ < filled_) return false;
    used_ = 0;
    filled_ = source_(buffer_);
    return filled_ == 0;
  }

 private:
  template <std::unsigned_integral Word>
  Word get() {
    std::array<std::uint8_t, sizeof(Word)> big_endian{};
    if (filled_ - used_ >= sizeof(Word)) {
      std::memcpy(big_endian.data(), &buffer_[used_], sizeof(Word));
      used_ += sizeof(Word);
    } else {
      bytes(big_endian);
    }
    std::uint64_t value = 0;
    for (const std::uint8_t byte : big_endian) value = value << 8 | byte;
    return static_cast<Word>(value);
  }

  Source source_;
  std::array<std::uint8_t, 16384> buffer_{};
  std::size_t filled_ = 0;
  std::size_t used_ = 0;
};

}  // namespace loam
