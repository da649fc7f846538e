#include "kafka/admin/api_versions.h"

#include <array>

#include "base/lookup.h"
#include "kafka/wire/messages/replicas.h"

namespace topickeeper::kafka {
namespace {

// Only brokers that use ZooKeeper support the LeaderAndIsr API.
constexpr int16_t leader_and_isr_key = 4;

struct ReleaseMarker {
  KafkaVersion release;
  int16_t key;
  int16_t version;
};

constexpr auto release_markers = std::to_array<ReleaseMarker>({
    {{3, 9}, 1, 17},      // Fetch
    {{3, 8}, 0, 11},      // Produce
    {{3, 7}, 0, 10},      // Produce
    {{3, 6}, 24, 4},      // AddPartitionsToTxn
    {{3, 5}, 2, 8},       // ListOffsets
    {{3, 4}, 4, 7},       // LeaderAndIsr
    {{3, 3}, 35, 4},      // DescribeLogDirs
    {{3, 2}, 35, 3},      // DescribeLogDirs
    {{3, 1}, 3, 12},      // Metadata
    {{3, 0}, 2, 7},       // ListOffsets
    {{2, 8}, 3, 10},      // Metadata
    {{2, 7}, 19, 6},      // CreateTopics
    {{2, 6}, 32, 3},      // DescribeConfigs
    {{2, 5}, 29, 2},      // DescribeAcls
    {{2, 4}, 3, 9},       // Metadata
    {{2, 3}, 3, 8},       // Metadata
    {{2, 2}, 2, 5},       // ListOffsets
    {{2, 1}, 3, 7},       // Metadata
    {{2, 0}, 3, 6},       // Metadata
    {{1, 1}, 32, 1},      // DescribeConfigs
    {{1, 0}, 3, 5},       // Metadata
    {{0, 11, 0}, 3, 4},   // Metadata
    {{0, 10, 2}, 19, 1},  // CreateTopics
    {{0, 10, 1}, 3, 2},   // Metadata
});

}  // namespace

KafkaVersion infer_release(const ApiVersionRanges& apis) {
  for (const auto& [release, key, version] : release_markers) {
    const auto* range = find_in(apis, key);
    if (range && range->second >= version) return release;
  }
  return {0, 10, 0};  // the first to answer ApiVersions
}

bool uses_zookeeper(const ApiVersionRanges& apis) { return apis.contains(leader_and_isr_key); }

bool is_at_least_4_3(const ApiVersionRanges& apis) {
  const auto* range = find_in(apis, wire::DescribeLogDirs::api.key);
  return range && range->second >= wire::DescribeLogDirs::first_with_cordons;
}

}  // namespace topickeeper::kafka
