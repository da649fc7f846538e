#include "reconciler/executor/offset_reset.h"

#include <algorithm>
#include <thread>

#include "base/text.h"

namespace topickeeper {
namespace {

// Of the topics that the request names without partitions.
Result<ByName<int>> read_partition_counts(const GroupDirectory& directory,
                                          const OffsetResetRequest& request) {
  ByName<int> counts;
  if (!directory.brokers || !request.saved.empty()) return counts;
  for (const auto& [topic, partitions] : request.topics) {
    if (!partitions.empty()) continue;
    const auto count = directory.brokers->offset_reader->count_partitions(topic, Duration());
    if (!count) return fail(count.error());
    counts[topic] = *count;
  }
  return counts;
}

Result<LogRanges> read_log_ranges(const GroupDirectory& directory, const OffsetTargets& targets) {
  LogRanges logs;
  if (!directory.brokers) {
    directory.warn("offsets are not checked against the logs: " +
                   directory.brokers.error().message);
    return logs;
  }
  std::vector<TopicPartition> partitions;
  partitions.reserve(targets.size());
  for (const auto& [partition, target] : targets) partitions.push_back(partition);
  // A reset to a time has the same target for every partition.
  const OffsetTarget& first = targets.begin()->second;
  OffsetReader& reader = *directory.brokers->offset_reader;
  const LogOffsets starts = reader.offsets_at(partitions, OffsetReader::start);
  const LogOffsets ends = reader.offsets_at(partitions, OffsetReader::end);
  const LogOffsets at_time =
      first.kind == OffsetTarget::Kind::time ? reader.offsets_at(partitions, first.amount) : ends;
  for (const TopicPartition& partition : partitions) {
    for (const LogOffsets* offsets : {&starts, &ends, &at_time}) {
      const Result<int64_t>& offset = offsets->at(partition);
      if (!offset) return fail("{}: {}", to_string(partition), offset.error().message);
    }
    LogRange& log = logs[partition] = {*starts.at(partition), *ends.at(partition)};
    if (*at_time.at(partition) != OffsetReader::no_later_record)
      log.at_time = *at_time.at(partition);
  }
  return logs;
}

// Kafka can store a commit after it has reported a failure, and a repeated --shift-by moves twice.
Error unconfirmed_reset(const Error& cause, const GroupOffsets& offsets) {
  std::vector<std::string> sent;
  for (const auto& [partition, offset] : offsets)
    sent.push_back(fmt::format("{} at {}", to_string(partition), offset));
  return {fmt::format("{}; these offsets were sent, and may still take effect: {}", cause.message,
                      join_some(sent)),
          cause.hint.empty() ? "check with --describe before you repeat the reset" : cause.hint};
}

}  // namespace

Result<ConsumerGroup> read_group_to_reset(const GroupDirectory& directory,
                                          const OffsetResetRequest& request,
                                          const std::string& name) {
  const bool in_zookeeper = std::ranges::any_of(request.saved, [&](const SavedOffset& saved) {
    return saved.in_zookeeper && saved.group == name;
  });
  const ConsumerGroup empty{.name = name, .in_zookeeper = in_zookeeper};
  const auto describe = [&](ConsumerGroups* store) { return store->describe(name); };
  const auto found =
      in_zookeeper ? directory.offset_store_for(empty).and_then(describe) : directory.find(name);
  if (!found) return fail(found.error());
  if (!*found) directory.warn(fmt::format("group {} does not exist yet", printable(name)));
  if (*found && (*found)->may_be_stale) return fail(stale_group_error(**found));
  return found->value_or(empty);
}

Result<GroupOffsets> read_and_plan_offset_reset(const GroupDirectory& directory,
                                                const OffsetResetRequest& request,
                                                const ConsumerGroup& group) {
  const auto counts = read_partition_counts(directory, request);
  if (!counts) return fail(counts.error());
  const auto targets = offset_reset_targets(request, group, *counts);
  if (!targets) return fail(targets.error());
  const auto logs = read_log_ranges(directory, *targets);
  if (!logs) return fail(logs.error());
  std::vector<std::string> warnings;
  auto offsets = plan_offset_reset(*targets, group.offsets, *logs, warnings);
  for (const std::string& warning : warnings) directory.warn(warning);
  return offsets;
}

Result<void> apply_offset_reset(const GroupDirectory& directory, const ConsumerGroup& group,
                                const GroupOffsets& offsets) {
  const auto store = directory.offset_store_for(group);
  if (!store) return fail(store.error());
  if (auto committed = (*store)->commit(group.name, offsets); !committed)
    return fail(unconfirmed_reset(committed.error(), offsets));
  for (int attempt = 0; attempt < 10; ++attempt) {
    const auto seen = (*store)->describe(group.name);
    if (!seen) return fail(unconfirmed_reset(seen.error(), offsets));
    if (*seen && std::ranges::includes((*seen)->offsets, offsets)) return {};
    std::this_thread::sleep_for(Duration(100));
  }
  return fail({"the offsets were sent, but others were read back", "a consumer may have started"});
}

}  // namespace topickeeper
