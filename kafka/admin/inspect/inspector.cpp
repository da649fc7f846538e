#include "kafka/admin/inspect/inspector.h"

#include <algorithm>
#include <iterator>

#include "base/backoff.h"
#include "base/lookup.h"
#include "kafka/admin/inspect/queries.h"

namespace topickeeper::kafka {
namespace {

// Long enough for a leader election. After that it is better to report the usage as unknown.
constexpr Duration usage_timeout = std::chrono::seconds(2);

// Returns whether some part is unknown because of a retriable error.
bool fill_usage(const Result<int64_t>& records, const std::set<std::string>* readers,
                const std::optional<Error>& incomplete, TopicUsage& usage) {
  usage = {};
  if (records) usage.records = *records;
  if (readers) {
    usage.active_groups.emplace(readers->begin(), readers->end());
  } else if (!incomplete) {
    usage.active_groups.emplace();
  }
  if (!records) usage.why_unknown = records.error().message;
  // Do not show the same reason twice.
  if (!usage.active_groups && usage.why_unknown != incomplete->message) {
    usage.add_unknown_reason(incomplete->message);
  }
  return (!records && records.error().is_retriable()) ||
         (!usage.active_groups && incomplete->is_retriable());
}

// Returns whether it is worth trying again.
bool try_read_usage(Client& client, const std::vector<std::string>& names, State& state,
                    ListedGroups& listed) {
  const auto descriptions = describe_topics(client, names);
  if (!descriptions) {
    for (const std::string& name : names)
      state.usage[name] = {.why_unknown = descriptions.error().message};
    return false;
  }
  const ActiveGroups groups = find_active_groups(client);
  listed = groups.listed;
  const auto counts = count_records(client, *descriptions);
  bool should_retry = false;
  for (const std::string& name : names) {
    Result<int64_t> records = value_in(counts, name).value_or(fail("the brokers do not know it"));
    if (records && same_topic(state.topics.at(name).identity,
                              {to_string(descriptions->at(name).id)}) == false) {
      records = fail("the brokers know another topic by its name");
    }
    should_retry |=
        fill_usage(records, find_in(groups.by_topic, name), groups.incomplete, state.usage[name]);
  }
  return should_retry;
}

void add_stopped_groups(Client& client, const ListedGroups& listed,
                        const std::vector<std::string>& names, State& state) {
  const auto committed = find_committed_offsets(client, listed, Clock::now() + usage_timeout);
  for (const std::string& name : names) {
    TopicUsage& usage = state.usage[name];
    const auto* groups = find_in(committed.sums, name);
    if (!groups || !usage.active_groups) continue;
    std::ranges::set_difference(keys_of(*groups), *usage.active_groups,
                                std::back_inserter(usage.stopped_groups));
  }
}

}  // namespace

void AdminInspector::read_usage(std::span<const std::string> names, State& state) {
  std::vector<std::string> existing(names.begin(), names.end());
  std::erase_if(existing, [&](const std::string& name) { return !state.topics.contains(name); });
  if (existing.empty()) return;
  const auto client = connect_(state);
  if (!client) {
    for (const std::string& name : existing)
      state.usage[name] = {.why_unknown = client.error().message};
    return;
  }
  RetryTimer backoff(std::min(usage_timeout, (*client)->timeouts().retry));
  ListedGroups listed;
  while (try_read_usage(**client, existing, state, listed) && backoff.wait()) {
  }
  add_stopped_groups(**client, listed, existing, state);
}

void AdminInspector::read_sizes(std::span<const std::string> names, State& state) {
  if (const auto client = connect_(state)) add_sizes(**client, names, state);
}

void AdminInspector::read_disks(State& state) {
  if (const auto client = connect_(state)) state.disks = find_disks(**client, state);
}

OffsetSample AdminInspector::read_offsets(const State& state) {
  const auto client = connect_(state);
  if (!client) return {};
  const auto descriptions = describe_all_topics(**client, {}, WithConfigs::no);
  if (!descriptions) return {};
  OffsetSample sample{find_offset_ranges(**client, *descriptions)};
  const ActiveGroups groups = find_active_groups(**client);
  // A group that is only rebalancing is still listed.
  if (groups.incomplete && !groups.incomplete->is_retriable()) return sample;
  CommittedOffsets committed =
      find_committed_offsets(**client, groups.listed, Clock::now() + (*client)->timeouts().request);
  if (committed.is_complete) sample.commits = std::move(committed.sums);
  return sample;
}

std::set<std::string> AdminInspector::list_hosted_topics(std::span<const BrokerId> brokers,
                                                         const State& state) {
  const auto client = connect_(state);
  return client ? find_hosted_topics(**client, brokers, state) : std::set<std::string>();
}

void AdminInspector::read_down_racks(State& state) {
  const auto client = connect_(state);
  if (!client) return;
  const wire::DescribeCluster request{.include_operations = false, .include_fenced_brokers = true};
  for (const BrokerId id : (*client)->broker_ids()) {
    const auto reply = (*client)->send(id, request);
    if (!reply || !reply->status.ok()) continue;
    for (const auto& broker : reply->brokers) {
      if (!state.brokers.contains(broker.id)) state.down_racks[broker.id] = broker.rack;
    }
    return;
  }
}

void AdminInspector::read_defaults(const std::set<BrokerId>& down, State& state) {
  if (const auto client = connect_(state)) state.defaults = find_defaults(**client, down, state);
}

}  // namespace topickeeper::kafka
