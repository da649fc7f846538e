#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace topickeeper::kafka::wire {

struct Bytes {
  std::string data{};
};

struct Uuid {
  std::array<uint8_t, 16> bytes{};

  bool operator==(const Uuid&) const = default;
};

// A struct that may be null. A marker byte in front of it says whether it is.
template <typename Struct>
struct Nullable {
  std::optional<Struct> value{};
};

template <typename... Types>
struct Unused {};

// Stands for fields that we do not need. A reader skips them, and a writer writes zero or empty
// values.
template <typename... Types>
inline constexpr Unused<Types...> unused{};

// URL-safe base64, as Kafka prints topic ids. The zero id means "none" and gives an empty string.
std::string to_string(const Uuid& id);

// Flexible versions of a message use varint lengths and end each struct with tagged fields.
enum class Encoding { classic, flexible };

// A Kafka API, and the range of its versions that we implement.
struct Api {
  std::string_view name;
  int16_t key;
  int16_t oldest;
  int16_t newest;
  int16_t first_flexible;
  std::string_view since;  // the first release of Kafka that has version `oldest`

  Encoding encoding_at(int version) const {
    return version >= first_flexible ? Encoding::flexible : Encoding::classic;
  }
};

inline constexpr int16_t never = INT16_MAX;

// Encodes or decodes one version of a message. A message lists its fields once, in
// `fields(Codec&)`, and that list serves both directions.
//
// A reader checks every length against its input. After the first error it reads nothing more and
// `ok` is false. It reads null as empty unless the field is an std::optional.
class Codec {
 public:
  static Codec writer(int version = 0, Encoding encoding = Encoding::classic) {
    return {std::nullopt, version, encoding};
  }
  static Codec reader(std::string_view bytes, int version = 0,
                      Encoding encoding = Encoding::classic) {
    return {bytes, version, encoding};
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

  // A reader skips all tagged fields, and a writer writes none.
  void tagged_fields();
  void varint(uint64_t& value);
  void signed_varint(int64_t& value);

  // Consumes the next `size` bytes of a reader's input.
  std::string_view take(uint64_t size);
  void append(std::string_view bytes) { output_ += bytes; }

  bool ok() const { return ok_; }
  std::string_view rest() const { return input_; }
  const std::string& written() const { return output_; }

  // A response lists this among its fields, so that the connection can read it from any of them.
  int32_t throttle_ms = 0;

 private:
  Codec(std::optional<std::string_view> input, int version, Encoding encoding)
      : reading_(input.has_value()),
        encoding_(encoding),
        version_(version),
        input_(input.value_or("")) {}

  template <typename Number>
    requires std::integral<Number> || std::is_enum_v<Number>
  void field(Number& value) {
    value = static_cast<Number>(big_endian(static_cast<uint64_t>(value), sizeof(Number)));
  }
  void field(std::string& value) { text(value, sizeof(int16_t)); }
  void field(Bytes& value) { text(value.data, sizeof(int32_t)); }
  void field(std::optional<std::string>& value);
  void field(Uuid& value);

  template <typename... Types>
  void field(Unused<Types...> /*unused*/) {
    (skip<Types>(), ...);
  }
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

  // Does not reserve `count` elements, because a corrupt count could exhaust memory.
  template <typename Item>
  void elements(std::vector<Item>& items, int64_t count) {
    if (reading_) items.clear();
    for (int64_t i = 0; i < count && ok_; ++i) field(reading_ ? items.emplace_back() : items[i]);
  }
  template <typename Type>
  void skip() {
    Type value{};
    field(value);
  }

  // A reader returns the value that it read, and a writer the one that it was given. A length of
  // -1 means null.
  uint64_t big_endian(uint64_t value, size_t width);
  int64_t length(int64_t value, size_t classic_width);

  void text(std::string& value, size_t classic_width);
  void content(std::string& value, int64_t size);

  bool reading_;
  Encoding encoding_;
  bool ok_ = true;
  int version_;
  std::string_view input_;
  std::string output_;
};

}  // namespace topickeeper::kafka::wire
