// Feeds arbitrary bytes to the decoder of each response. The first byte picks the message and the
// second its version.
#include <array>
#include <cstdint>

#include "kafka/wire/frame.h"
#include "kafka/wire/messages/acls.h"
#include "kafka/wire/messages/configs.h"
#include "kafka/wire/messages/group_offsets.h"
#include "kafka/wire/messages/groups.h"
#include "kafka/wire/messages/handshake.h"
#include "kafka/wire/messages/quotas.h"
#include "kafka/wire/messages/records.h"
#include "kafka/wire/messages/replicas.h"
#include "kafka/wire/messages/scram.h"
#include "kafka/wire/messages/streams_groups.h"
#include "kafka/wire/messages/topics.h"
#include "kafka/wire/record_batch.h"

namespace topickeeper::kafka::wire {
namespace {

template <typename Request>
void decode_response_to(uint8_t choice, std::string_view frame) {
  const Api& api = Request::api;
  Header header{api, static_cast<int16_t>(api.oldest + choice % (api.newest - api.oldest + 1))};
  Codec::reader(frame)(header.correlation);
  typename Request::Response response;
  (void)decode_response(header, frame, body_of(response));
}

template <typename Struct>
void decode_embedded(uint8_t /*choice*/, std::string_view bytes) {
  Struct value;
  Codec::reader(bytes)(value);
}

// A fuzzer cannot guess a checksum, so half the time the first batch is given the right one.
void decode_records(uint8_t choice, std::string_view input) {
  constexpr size_t size_end = 12;
  constexpr size_t checksum_end = 21;
  std::string bytes(input);
  if (choice % 2 == 1 && bytes.size() >= checksum_end) {
    auto size = static_cast<uint32_t>(bytes.size() - size_end);
    uint32_t crc = crc32c(input.substr(checksum_end));
    for (auto [value, end] : {std::pair(size, size_end), std::pair(crc, checksum_end)}) {
      Codec out = Codec::writer();
      out(value);
      bytes.replace(end - sizeof(value), sizeof(value), out.written());
    }
  }
  (void)decode_batches(bytes);
}

constexpr std::array decoders{
    &decode_records,
    &decode_embedded<ConsumerProtocolAssignment>,
    &decode_embedded<ConsumerProtocolSubscription>,
    &decode_response_to<AlterClientQuotas>,
    &decode_response_to<AlterPartitionReassignments>,
    &decode_response_to<ApiVersions>,
    &decode_response_to<ConsumerGroupDescribe>,
    &decode_response_to<CreateAcls>,
    &decode_response_to<CreatePartitions>,
    &decode_response_to<CreateTopics>,
    &decode_response_to<DeleteGroups>,
    &decode_response_to<OffsetDelete>,
    &decode_response_to<DeleteAcls>,
    &decode_response_to<DeleteTopics>,
    &decode_response_to<DescribeAcls>,
    &decode_response_to<DescribeClientQuotas>,
    &decode_response_to<DescribeCluster>,
    &decode_response_to<DescribeConfigs>,
    &decode_response_to<DescribeGroups>,
    &decode_response_to<DescribeLogDirs>,
    &decode_response_to<DescribeTopicOverrides>,
    &decode_response_to<ElectLeaders>,
    &decode_response_to<DescribeUserScramCredentials>,
    &decode_response_to<Fetch>,
    &decode_response_to<ShareGroupDescribe>,
    &decode_response_to<StreamsGroupDescribe>,
    &decode_response_to<FindCoordinator>,
    &decode_response_to<IncrementalAlterConfigs>,
    &decode_response_to<ListGroups>,
    &decode_response_to<ListOffsets>,
    &decode_response_to<ListPartitionReassignments>,
    &decode_response_to<Metadata>,
    &decode_response_to<OffsetCommit>,
    &decode_response_to<OffsetFetch>,
    &decode_response_to<Produce>,
    &decode_response_to<SaslAuthenticate>,
    &decode_response_to<SaslHandshake>,
};

}  // namespace
}  // namespace topickeeper::kafka::wire

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using topickeeper::kafka::wire::decoders;
  if (size < 2) return 0;
  decoders[data[0] % decoders.size()](data[1], {reinterpret_cast<const char*>(data) + 2, size - 2});
  return 0;
}
