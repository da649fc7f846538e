#include "kafka/admin/api_versions.h"

#include <algorithm>
#include <array>

#include "base/lookup.h"
#include "kafka/wire/messages/configs.h"
#include "kafka/wire/messages/replicas.h"
#include "kafka/wire/messages/topics.h"

namespace topickeeper::kafka {
namespace {

// Only brokers that use ZooKeeper support the LeaderAndIsr API.
constexpr int16_t leader_and_isr_key = 4;
constexpr int16_t init_producer_id_key = 22;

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

constexpr wire::Api create_topics_with_defaults = [] {
  wire::Api api = wire::CreateTopics::api;
  api.oldest = wire::CreateTopics::first_with_defaults;
  api.since = "2.4";
  return api;
}();

constexpr auto feature_requests = std::to_array<std::pair<Feature, wire::Api>>({
    {Feature::create_topics, wire::CreateTopics::api},
    {Feature::default_counts, create_topics_with_defaults},
    {Feature::add_partitions, wire::CreatePartitions::api},
    {Feature::delete_topics, wire::DeleteTopics::api},
    {Feature::describe_configs, wire::DescribeConfigs::api},
    {Feature::alter_configs, wire::IncrementalAlterConfigs::api},
    {Feature::reassignments, wire::AlterPartitionReassignments::api},
    {Feature::reassignments, wire::ListPartitionReassignments::api},
    {Feature::elections, wire::ElectLeaders::api},
    {Feature::replica_sizes, wire::DescribeLogDirs::api},
});

}  // namespace

std::optional<int16_t> common_version(const ApiVersionRanges& apis, const wire::Api& api) {
  const auto* offered = find_in(apis, api.key);
  if (!offered || offered->first > api.newest || offered->second < api.oldest) return std::nullopt;
  return std::min(offered->second, api.newest);
}

std::optional<Error> why_unsupported(const ApiVersionRanges& apis, const wire::Api& api) {
  if (common_version(apis, api)) return std::nullopt;
  const std::string version = apis.contains(api.key) ? fmt::format(" v{}", api.oldest) : "";
  return Error{fmt::format("the cluster lacks the request {}{}, which needs Kafka {} or later",
                           api.name, version, api.since),
               uses_zookeeper(apis) ? "upgrade the brokers; --zookeeper can change topics, "
                                      "configs, quotas and ACLs without it"
                                    : "on a managed service, use that service's own tools",
               ErrorCode::unsupported};
}

std::map<Feature, Error> missing_features(const ApiVersionRanges& apis) {
  std::map<Feature, Error> missing;
  for (const auto& [feature, api] : feature_requests) {
    if (auto why = why_unsupported(apis, api)) missing.emplace(feature, std::move(*why));
  }
  return missing;
}

KafkaVersion infer_release(const ApiVersionRanges& apis) {
  for (const auto& [release, key, version] : release_markers) {
    const auto* range = find_in(apis, key);
    if (range && range->second >= version) return release;
  }
  return {0, 10, 0};  // the first to answer ApiVersions
}

bool uses_zookeeper(const ApiVersionRanges& apis) { return apis.contains(leader_and_isr_key); }

bool allows_idempotence(const ApiVersionRanges& apis) {
  return apis.contains(init_producer_id_key) &&
         (!uses_zookeeper(apis) || infer_release(apis) >= KafkaVersion{2, 8});
}

bool is_at_least_4_3(const ApiVersionRanges& apis) {
  const auto* range = find_in(apis, wire::DescribeLogDirs::api.key);
  return range && range->second >= wire::DescribeLogDirs::first_with_cordons;
}

}  // namespace topickeeper::kafka
