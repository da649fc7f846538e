#include "kafka/wire/codec.h"

#include <algorithm>

#include "base/encoding.h"

namespace topickeeper::kafka::wire {

std::string to_string(const Uuid& id) {
  if (id == Uuid()) return "";
  return to_base64url(std::string(id.bytes.begin(), id.bytes.end()));
}

std::string_view Codec::take(uint64_t size) {
  ok_ = ok_ && size <= input_.size();
  if (!ok_) return {};
  const std::string_view taken = input_.substr(0, size);
  input_.remove_prefix(size);
  return taken;
}

uint64_t Codec::big_endian(uint64_t value, size_t width) {
  if (!reading_) {
    while (width-- > 0) output_ += static_cast<char>(value >> (8 * width));
    return value;
  }
  value = 0;
  for (const char byte : take(width)) value = value << 8 | static_cast<uint8_t>(byte);
  return value;
}

void Codec::varint(uint64_t& value) {
  if (!reading_) {
    uint64_t left = value;
    for (; left >= 0x80; left >>= 7) output_ += static_cast<char>(left | 0x80);
    output_ += static_cast<char>(left);
    return;
  }
  value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const uint64_t byte = big_endian(0, 1);
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return;
  }
  ok_ = false;
}

void Codec::signed_varint(int64_t& value) {
  uint64_t zigzag = static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63);
  varint(zigzag);
  value = static_cast<int64_t>(zigzag >> 1 ^ (0 - (zigzag & 1)));
}

int64_t Codec::length(int64_t value, size_t classic_width) {
  const int64_t given = value;
  if (encoding_ == Encoding::flexible) {
    auto plus_one = static_cast<uint64_t>(value + 1);
    varint(plus_one);
    value = static_cast<int64_t>(plus_one - 1);
  } else {
    const uint64_t raw = big_endian(static_cast<uint64_t>(value), classic_width);
    value =
        classic_width == sizeof(int16_t) ? static_cast<int16_t>(raw) : static_cast<int32_t>(raw);
  }
  // Every element takes at least a byte, so a valid length cannot exceed the remaining input.
  const bool fits = reading_ ? value >= -1 && value <= std::ssize(input_) : value == given;
  ok_ = ok_ && fits;
  return ok_ ? value : -1;
}

void Codec::content(std::string& value, int64_t size) {
  if (reading_) {
    value = take(std::max<int64_t>(size, 0));
  } else {
    output_ += value;
  }
}

void Codec::text(std::string& value, size_t classic_width) {
  content(value, length(std::ssize(value), classic_width));
}

void Codec::field(std::optional<std::string>& value) {
  const int64_t size = length(value ? std::ssize(*value) : -1, sizeof(int16_t));
  if (size < 0) return value.reset();
  content(value ? *value : value.emplace(), size);
}

void Codec::field(Uuid& value) {
  for (uint8_t& byte : value.bytes) field(byte);
}

void Codec::tagged_fields() {
  if (encoding_ != Encoding::flexible) return;
  uint64_t count = 0;
  varint(count);
  for (; count > 0 && ok_; --count) {
    uint64_t tag = 0;
    uint64_t size = 0;
    varint(tag);
    varint(size);
    take(size);
  }
}

}  // namespace topickeeper::kafka::wire
