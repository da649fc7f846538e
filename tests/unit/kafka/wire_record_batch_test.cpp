#include <gtest/gtest.h>

#include "kafka/wire/record_batch.h"

namespace topickeeper::kafka::wire {
namespace {

std::vector<Record> sample_records() {
  return {{"owners/a", std::string(300, 'x'), 0}, {"owners/b", std::nullopt, 1}, {"c", "", 2}};
}

TEST(RecordBatch, UsesTheCastagnoliChecksum) { EXPECT_EQ(crc32c("123456789"), 0xe3069283U); }

TEST(RecordBatch, DistinguishesTombstonesFromEmptyValues) {
  const auto batches = decode_batches(encode_batch(sample_records(), 1));
  ASSERT_TRUE(batches);
  EXPECT_EQ(batches->records, sample_records());
  EXPECT_EQ(batches->next_offset, 3);
}

TEST(RecordBatch, IgnoresATruncatedLastBatch) {
  const std::string batch = encode_batch(sample_records(), 1);
  for (size_t size = 0; size < batch.size(); ++size) {
    const auto batches = decode_batches(batch + batch.substr(0, size));
    ASSERT_TRUE(batches) << size;
    EXPECT_EQ(batches->records, sample_records()) << size;
  }
}

TEST(RecordBatch, RejectsACorruptBatch) {
  std::string batch = encode_batch(sample_records(), 1);
  batch[100] = 'y';
  const auto batches = decode_batches(batch);
  ASSERT_FALSE(batches);
  EXPECT_EQ(batches.error().message, "the record batch at offset 0 fails its checksum");
}

}  // namespace
}  // namespace topickeeper::kafka::wire
