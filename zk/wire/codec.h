#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// ZooKeeper's encoding (Jute): big-endian numbers, and a length before each string or list.
namespace topickeeper::zk::wire {

class Encoder {
 public:
  Encoder& int32(int32_t value) { return number(static_cast<uint32_t>(value), 4); }
  Encoder& int64(int64_t value) { return number(static_cast<uint64_t>(value), 8); }
  Encoder& boolean(bool value) { return number(value ? 1 : 0, 1); }
  Encoder& text(std::string_view value) {
    return int32(static_cast<int32_t>(value.size())).raw(value);
  }
  Encoder& raw(std::string_view value) {
    bytes_ += value;
    return *this;
  }

  const std::string& bytes() const { return bytes_; }

 private:
  Encoder& number(uint64_t value, int size) {
    while (size-- > 0) bytes_ += static_cast<char>(value >> (8 * size));
    return *this;
  }

  std::string bytes_;
};

// Reading past the end returns zeros and empty strings, and makes `ok` false.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  int32_t int32() { return static_cast<int32_t>(number(4)); }
  int64_t int64() { return static_cast<int64_t>(number(8)); }

  bool boolean() { return number(1) != 0; }
  void skip(size_t size) { take(size); }

  std::string_view text() {
    const int32_t size = int32();
    return size < 0 ? "" : take(static_cast<size_t>(size));
  }

  std::vector<std::string> texts() {
    std::vector<std::string> all;
    for (int32_t left = int32(); left > 0 && ok_; --left) all.emplace_back(text());
    return all;
  }

  std::string_view rest() const { return rest_; }
  bool ok() const { return ok_; }

 private:
  std::string_view take(size_t size) {
    ok_ = ok_ && size <= rest_.size();
    if (!ok_) return "";
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  uint64_t number(size_t size) {
    uint64_t value = 0;
    for (const char byte : take(size)) value = value << 8 | static_cast<uint8_t>(byte);
    return value;
  }

  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace topickeeper::zk::wire
