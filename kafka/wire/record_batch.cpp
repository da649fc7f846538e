#include "kafka/wire/record_batch.h"

#include <array>

#include "kafka/wire/codec.h"
#include "kafka/wire/compression.h"

namespace topickeeper::kafka::wire {
namespace {

constexpr int8_t batch_magic = 2;
constexpr int16_t compression_bits = 0x07;
constexpr int16_t control_bit = 0x20;

// A few compressed bytes can expand to gigabytes. A larger batch is an error, and decoding stops
// once the batches so far add up to this.
constexpr size_t max_decompressed_bytes = size_t{64} << 20;

constexpr auto crc_table = [] {
  std::array<uint32_t, 256> table{};
  for (uint32_t byte = 0; byte < table.size(); ++byte) {
    uint32_t crc = byte;
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1 ? 0x82f63b78 : 0);
    table[byte] = crc;
  }
  return table;
}();

// The fields between a batch's size and the part that its checksum covers.
struct BatchPreamble {
  int32_t leader_epoch = -1;
  int8_t magic = batch_magic;
  uint32_t crc = 0;
  void fields(Codec& c) { c(leader_epoch, magic, crc); }
};

struct BatchHeader {
  int16_t attributes = 0;
  int32_t last_offset_delta = 0;
  int64_t first_timestamp = 0;
  int64_t last_timestamp = 0;
  int64_t producer_id = -1;
  int16_t producer_epoch = -1;
  int32_t sequence = -1;
  int32_t count = 0;
  void fields(Codec& c) {
    c(attributes, last_offset_delta, first_timestamp, last_timestamp, producer_id, producer_epoch,
      sequence, count);
  }
};

void write_varint(Codec& out, int64_t value) { out.signed_varint(value); }

void write_varint_bytes(Codec& out, const std::optional<std::string>& bytes) {
  write_varint(out, bytes ? std::ssize(*bytes) : -1);
  if (bytes) out.append(*bytes);
}

int64_t read_varint(Codec& in) {
  int64_t value = 0;
  in.signed_varint(value);
  return value;
}

std::optional<std::string> read_varint_bytes(Codec& in) {
  const int64_t size = read_varint(in);
  if (size == -1) return std::nullopt;
  return std::string(in.take(size));
}

// Appends the batch's records to `out`, and returns their decompressed size.
Result<size_t> decode_batch(int64_t base_offset, std::string_view bytes, DecodedBatches& out) {
  const auto invalid_batch = [&](std::string_view why) {
    return fail(ErrorCode::invalid_response, "the record batch at offset {} {}", base_offset, why);
  };
  Codec in = Codec::reader(bytes);
  BatchPreamble preamble;
  BatchHeader header;
  in(preamble);
  if (preamble.magic != batch_magic) return invalid_batch("is in an unknown format");
  if (preamble.crc != crc32c(in.rest())) return invalid_batch("fails its checksum");
  in(header);
  if (!in.ok() || base_offset < 0 || base_offset > INT64_MAX / 2 || header.last_offset_delta < 0)
    return invalid_batch("is malformed");
  out.next_offset = base_offset + header.last_offset_delta + 1;
  if (header.attributes & control_bit) return 0;
  const auto compression = static_cast<Compression>(header.attributes & compression_bits);
  const auto records = decompress(compression, in.rest(), max_decompressed_bytes);
  if (!records) return invalid_batch(records.error().message);
  in = Codec::reader(*records);

  for (int32_t i = 0; i < header.count; ++i) {
    Codec record = Codec::reader(in.take(read_varint(in)));
    record(unused<int8_t>);  // attributes
    read_varint(record);     // timestamp
    const int64_t delta = read_varint(record);
    auto key = read_varint_bytes(record);
    auto value = read_varint_bytes(record);
    if (!record.ok() || delta < 0 || delta > header.last_offset_delta)
      return invalid_batch("is malformed");
    out.records.push_back({std::move(key), std::move(value), base_offset + delta});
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
  Codec checksummed = Codec::writer();
  checksummed(header);
  for (int32_t i = 0; i < count; ++i) {
    Codec record = Codec::writer();
    record(unused<int8_t>);   // attributes
    write_varint(record, 0);  // timestamp
    write_varint(record, i);
    write_varint_bytes(record, records[i].key);
    write_varint_bytes(record, records[i].value);
    write_varint(record, 0);  // headers
    write_varint_bytes(checksummed, record.written());
  }
  BatchPreamble preamble{.crc = crc32c(checksummed.written())};
  Codec encoded_preamble = Codec::writer();
  encoded_preamble(preamble);

  int64_t base_offset = 0;
  Bytes batch{encoded_preamble.written() + checksummed.written()};
  Codec out = Codec::writer();
  out(base_offset, batch);
  return out.written();
}

Result<DecodedBatches> decode_batches(std::string_view bytes) {
  DecodedBatches batches;
  size_t total = 0;
  for (Codec in = Codec::reader(bytes); total < max_decompressed_bytes;) {
    int64_t base_offset = 0;
    uint32_t size = 0;
    in(base_offset, size);
    const std::string_view batch = in.take(size);
    if (!in.ok()) return batches;
    const auto decoded = decode_batch(base_offset, batch, batches);
    if (!decoded) return fail(decoded.error());
    total += *decoded;
  }
  return batches;
}

}  // namespace topickeeper::kafka::wire
