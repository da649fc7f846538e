#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace topickeeper::kafka::wire {

struct Bytes {
  std::string data{};
};

struct Uuid {
  std::array<uint8_t, 16> bytes{};

  bool operator==(const Uuid&) const = default;
};

// A struct that may be null, which a byte in front of it tells.
template <typename Struct>
struct Nullable {
  std::optional<Struct> value{};
};

// Kafka's URL-safe base64. Empty for the zero id, which means "none".
std::string to_string(const Uuid& id);

// A request and the versions of it that its fields are declared for.
struct Api {
  std::string_view name;
  int16_t key;
  int16_t oldest;
  int16_t newest;
  int16_t first_flexible;
};

inline constexpr int16_t never = INT16_MAX;

// Writes or reads the fields that a message lists in its `fields(Codec&)`, at one version.
// Reading trusts no length: after the first fault it reads nothing more, and `ok` is false.
// It overwrites each field. Null is read as empty unless the field is an std::optional.
class Codec {
 public:
  static Codec writer(int version = 0, bool flexible = false) {
    return {false, {}, version, flexible};
  }
  static Codec reader(std::string_view bytes, int version = 0, bool flexible = false) {
    return {true, bytes, version, flexible};
  }

  template <typename... Fields>
  void operator()(Fields&... fields) {
    (field(fields), ...);
  }
  template <typename... Fields>
  void between(int first, int last, Fields&... fields) {
    if (version_ >= first && version_ <= last) (field(fields), ...);
  }
  template <typename... Fields>
  void since(int first, Fields&... fields) {
    between(first, never, fields...);
  }
  // Fields that we have no use for: passed over when read, zero or empty when written.
  template <typename... Types>
  void unused(int first = 0) {
    if (version_ >= first) (blank<Types>(), ...);
  }
  // An array, of which a reader keeps only the items whose `Glimpse` is `wanted()`. That is the
  // same item with most of its fields unused, so nothing is allocated for the others.
  template <typename Glimpse, typename Item>
  void filtered(std::vector<Item>& items) {
    if (!reading_) return field(items);
    items.clear();
    for (int64_t left = length(0, sizeof(int32_t)); left > 0 && ok_; --left) {
      const std::string_view start = input_;
      Glimpse glimpse;
      field(glimpse);
      if (!glimpse.wanted()) continue;
      input_ = start;
      field(items.emplace_back());
    }
  }
  void throttle_time() { field(throttle_ms_); }

  // None is written, and those read are passed over.
  void tagged_fields() {
    if (!flexible_) return;
    if (reading_ && input_.starts_with('\0')) return input_.remove_prefix(1);
    any_tagged_fields();
  }
  void varint(uint64_t& value);
  void signed_varint(int64_t& value);

  // The next `size` bytes of a reader.
  std::string_view take(uint64_t size);
  void append(std::string_view bytes) { output_ += bytes; }

  bool ok() const { return ok_; }
  std::string_view rest() const { return input_; }
  const std::string& written() const { return output_; }
  int32_t throttle_ms() const { return throttle_ms_; }

 private:
  Codec(bool reading, std::string_view input, int version, bool flexible)
      : reading_(reading), flexible_(flexible), version_(version), input_(input) {}

  template <std::integral Number>
  void field(Number& value) {
    if (sizeof(Number) == 1 && reading_) {
      value = static_cast<Number>(next_byte());
      return;
    }
    value = static_cast<Number>(big_endian(static_cast<uint64_t>(value), sizeof(Number)));
  }
  void field(std::string& value) { text(value, sizeof(int16_t)); }
  void field(Bytes& value) { text(value.data, sizeof(int32_t)); }
  void field(std::optional<std::string>& value);
  void field(Uuid& value);

  template <typename Item>
  void field(std::vector<Item>& items) {
    elements(items, length(std::ssize(items), sizeof(int32_t)));
  }
  template <typename Item>
  void field(std::optional<std::vector<Item>>& items) {
    const int64_t count = length(items ? std::ssize(*items) : -1, sizeof(int32_t));
    if (count < 0) return items.reset();
    elements(items ? *items : items.emplace(), count);
  }
  template <typename Struct>
  void field(Nullable<Struct>& nullable) {
    int8_t marker = nullable.value ? 1 : -1;
    field(marker);
    if (marker < 0) return nullable.value.reset();
    if (!nullable.value) nullable.value = std::optional<Struct>(Struct());
    field(*nullable.value);
  }
  template <typename Struct>
    requires requires(Struct& value, Codec& codec) { value.fields(codec); }
  void field(Struct& value) {
    value.fields(*this);
    tagged_fields();
  }

  // Grows only as elements really arrive, whatever count was claimed.
  template <typename Item>
  void elements(std::vector<Item>& items, int64_t count) {
    if (reading_) items.clear();
    for (int64_t i = 0; i < count && ok_; ++i) field(reading_ ? items.emplace_back() : items[i]);
  }
  template <typename Type>
  void blank() {
    if (std::same_as<Type, std::string> && reading_) {
      input_.remove_prefix(std::max<int64_t>(length(0, sizeof(int16_t)), 0));
      return;
    }
    Type value{};
    field(value);
  }

  uint8_t next_byte() {
    ok_ = ok_ && !input_.empty();
    if (!ok_) return 0;
    const auto byte = static_cast<uint8_t>(input_.front());
    input_.remove_prefix(1);
    return byte;
  }

  // Each returns what was read, or else what it was given. A length of -1 is null.
  uint64_t big_endian(uint64_t value, size_t width);
  int64_t length(int64_t value, size_t classic_width) {
    // Nearly every length in a reply takes one byte.
    const int plus_one = reading_ && flexible_ && ok_ && !input_.empty()
                             ? static_cast<uint8_t>(input_.front())
                             : 0x80;
    if (plus_one >= 0x80 || plus_one > std::ssize(input_)) return any_length(value, classic_width);
    input_.remove_prefix(1);
    return plus_one - 1;
  }
  int64_t any_length(int64_t value, size_t classic_width);
  void any_tagged_fields();

  void text(std::string& value, size_t classic_width);
  void content(std::string& value, int64_t size);

  bool reading_;
  bool flexible_;
  bool ok_ = true;
  int version_;
  int32_t throttle_ms_ = 0;
  std::string_view input_;
  std::string output_;
};

}  // namespace topickeeper::kafka::wire
