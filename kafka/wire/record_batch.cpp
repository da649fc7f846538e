#include "kafka/wire/record_batch.h"

#include "kafka/wire/codec.h"
#include "kafka/wire/compression.h"

namespace topickeeper::kafka::wire {
namespace {

constexpr int8_t batch_format = 2;
constexpr int16_t compression_bits = 0x07;
constexpr int16_t control_bit = 0x20;

// A few bytes can stand for gigabytes. This limits one batch, and ends a fetch.
constexpr size_t most_decompressed = size_t{64} << 20;

constexpr auto crc_table = [] {
  std::array<uint32_t, 256> table{};
  for (uint32_t byte = 0; byte < table.size(); ++byte) {
    uint32_t crc = byte;
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1 ? 0x82f63b78 : 0);
    table[byte] = crc;
  }
  return table;
}();

// What comes after a batch's offset and size, up to the part that the checksum covers.
struct BatchSeal {
  int32_t leader_epoch = -1;
  int8_t format = batch_format;
  uint32_t crc = 0;
  void fields(Codec& c) { c(leader_epoch, format, crc); }
};

struct BatchHeader {
  int16_t attributes = 0;
  int32_t last_offset_delta = 0;
  int64_t first_timestamp = 0;
  int64_t last_timestamp = 0;
  int64_t producer = -1;
  int16_t producer_epoch = -1;
  int32_t sequence = -1;
  int32_t count = 0;
  void fields(Codec& c) {
    c(attributes, last_offset_delta, first_timestamp, last_timestamp, producer, producer_epoch,
      sequence, count);
  }
};

void put_number(Codec& out, int64_t value) { out.signed_varint(value); }

void put_sized(Codec& out, const std::optional<std::string>& bytes) {
  put_number(out, bytes ? std::ssize(*bytes) : -1);
  if (bytes) out.append(*bytes);
}

int64_t take_number(Codec& in) {
  int64_t value = 0;
  in.signed_varint(value);
  return value;
}

std::optional<std::string> take_sized(Codec& in) {
  const int64_t size = take_number(in);
  if (size == -1) return std::nullopt;
  return std::string(in.take(size));
}

// Returns the size of its records.
Result<size_t> decode_batch(int64_t base, std::string_view bytes, Batches& out) {
  const auto unusable = [&](std::string_view why) {
    return fail(
        {fmt::format("the record batch at offset {} {}", base, why), "", ErrorCode::rejected});
  };
  Codec in = Codec::reader(bytes);
  BatchSeal seal;
  BatchHeader header;
  in(seal);
  if (seal.format != batch_format) return unusable("is in an unknown format");
  if (seal.crc != crc32c(in.rest())) return unusable("fails its checksum");
  in(header);
  if (!in.ok() || base < 0 || base > INT64_MAX / 2 || header.last_offset_delta < 0) {
    return unusable("is malformed");
  }
  out.next_offset = base + header.last_offset_delta + 1;
  if (header.attributes & control_bit) return 0;
  const auto compression = static_cast<Compression>(header.attributes & compression_bits);
  const auto records = decompress(compression, in.rest(), most_decompressed);
  if (!records) return unusable(records.error().message);
  in = Codec::reader(*records);

  for (int32_t i = 0; i < header.count; ++i) {
    Codec record = Codec::reader(in.take(take_number(in)));
    record.unused<int8_t>();  // attributes
    take_number(record);      // timestamp
    const int64_t delta = take_number(record);
    auto key = take_sized(record);
    auto value = take_sized(record);
    if (!record.ok() || delta < 0 || delta > header.last_offset_delta) {
      return unusable("is malformed");
    }
    out.records.push_back({std::move(key), std::move(value), base + delta});
  }
  return records->size();
}

}  // namespace

uint32_t crc32c(std::string_view bytes) {
  uint32_t crc = UINT32_MAX;
  for (const char byte : bytes)
    crc = crc >> 8 ^ crc_table[(crc ^ static_cast<uint8_t>(byte)) & 0xff];
  return ~crc;
}

std::string encode_batch(std::span<const Record> records, int64_t timestamp_ms) {
  const auto count = static_cast<int32_t>(records.size());
  BatchHeader header{.last_offset_delta = count - 1,
                     .first_timestamp = timestamp_ms,
                     .last_timestamp = timestamp_ms,
                     .count = count};
  Codec covered = Codec::writer();
  covered(header);
  for (int32_t i = 0; i < count; ++i) {
    Codec record = Codec::writer();
    record.unused<int8_t>();  // attributes
    put_number(record, 0);    // timestamp
    put_number(record, i);
    put_sized(record, records[i].key);
    put_sized(record, records[i].value);
    put_number(record, 0);  // headers
    put_sized(covered, record.written());
  }
  BatchSeal seal{.crc = crc32c(covered.written())};
  Codec sealed = Codec::writer();
  sealed(seal);

  int64_t base = 0;
  Bytes batch{sealed.written() + covered.written()};
  Codec out = Codec::writer();
  out(base, batch);
  return out.written();
}

Result<Batches> decode_batches(std::string_view bytes) {
  Batches batches;
  size_t total = 0;
  for (Codec in = Codec::reader(bytes); total < most_decompressed;) {
    int64_t base = 0;
    uint32_t size = 0;
    in(base, size);
    const std::string_view batch = in.take(size);
    if (!in.ok()) return batches;
    const auto decoded = decode_batch(base, batch, batches);
    if (!decoded) return fail(decoded.error());
    total += *decoded;
  }
  return batches;
}

}  // namespace topickeeper::kafka::wire
