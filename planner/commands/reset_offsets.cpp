#include "planner/commands/reset_offsets.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper {
namespace {

bool applies_to(const SavedOffset& saved, const OffsetResetRequest& request,
                const std::string& group) {
  return is_selected(saved.partition, request.topics) &&
         (saved.group.empty() || saved.group == group);
}

Result<OffsetTargets> targets_from_file(const OffsetResetRequest& request,
                                        const std::string& group) {
  OffsetTargets targets;
  for (const SavedOffset& saved : request.saved) {
    if (!applies_to(saved, request, group)) continue;
    const OffsetTarget target{OffsetTarget::Kind::offset, saved.offset};
    if (targets.emplace(saved.partition, target).first->second.amount != saved.offset)
      return fail("the file gives {} two offsets", to_string(saved.partition));
  }
  return targets;
}

OffsetTargets targets_from_flags(const OffsetResetRequest& request, const GroupOffsets& committed,
                                 const ByName<int>& partition_counts) {
  OffsetTargets targets;
  for (const auto& [partition, offset] : committed) {
    const auto* only = find_in(request.topics, partition.topic);
    const bool count_unknown = only && only->empty() && !partition_counts.contains(partition.topic);
    if (request.topics.empty() || count_unknown) targets[partition] = request.target;
  }
  for (const auto& [topic, partitions] : request.topics) {
    for (const int partition : partitions) targets[{topic, partition}] = request.target;
    const int count = partitions.empty() ? value_in(partition_counts, topic).value_or(0) : 0;
    for (int partition = 0; partition < count; ++partition)
      targets[{topic, partition}] = request.target;
  }
  return targets;
}

Result<int64_t> requested_offset(const OffsetTarget& target, std::optional<int64_t> committed,
                                 const LogRange* log) {
  using enum OffsetTarget::Kind;
  if (log && log->end < log->start) return fail("its log ends before it starts");
  if (target.kind == offset) return target.amount;
  if (target.kind == shift) {
    if (!committed) return fail("the group has no offset there to start from");
    return *committed + std::min(target.amount, INT64_MAX - *committed);
  }
  if (!log) return fail("only a broker can tell where its log starts and ends");
  if (target.kind == earliest) return log->start;
  return target.kind == time ? log->at_time.value_or(log->end) : log->end;
}

}  // namespace

std::string to_string(const TopicPartition& partition) {
  return fmt::format("{}-{}", printable(partition.topic), partition.partition);
}

bool is_selected(const TopicPartition& partition, const ByName<std::set<int>>& topics) {
  const auto* only = find_in(topics, partition.topic);
  return only ? only->empty() || only->contains(partition.partition) : topics.empty();
}

std::optional<Error> offset_reset_refusal(const ConsumerGroup& group) {
  if (group.members.empty()) return std::nullopt;
  return Error{fmt::format("refused, since it is active: {} with {}", printable(group.state),
                           counted(std::ssize(group.members), "member")),
               "stop its consumers first"};
}

std::vector<std::string> unused_lines(const OffsetResetRequest& request,
                                      const std::set<std::string>& groups) {
  std::vector<std::string> lines;
  for (const SavedOffset& saved : request.saved) {
    const bool has_group = saved.group.empty() || groups.contains(saved.group);
    if (!has_group || !applies_to(saved, request, saved.group))
      lines.push_back(std::to_string(saved.line));
  }
  return lines;
}

Result<OffsetTargets> offset_reset_targets(const OffsetResetRequest& request,
                                           const ConsumerGroup& group,
                                           const ByName<int>& partition_counts) {
  Result<OffsetTargets> targets = request.saved.empty()
                                      ? targets_from_flags(request, group.offsets, partition_counts)
                                      : targets_from_file(request, group.name);
  if (targets && targets->empty()) return fail("there is no offset to reset");
  return targets;
}

Result<GroupOffsets> plan_offset_reset(const OffsetTargets& targets, const GroupOffsets& committed,
                                       const LogRanges& logs, std::vector<std::string>& warnings) {
  GroupOffsets offsets;
  for (const auto& [partition, target] : targets) {
    const LogRange* log = find_in(logs, partition);
    const auto requested = requested_offset(target, value_in(committed, partition), log);
    if (!requested) return fail("{}: {}", to_string(partition), requested.error().message);
    const LogRange range = log ? *log : LogRange{0, INT64_MAX};
    const int64_t offset = std::clamp(*requested, range.start, range.end);
    if (offset != *requested) {
      warnings.push_back(fmt::format("{}: the offset is outside the log, so it becomes {}",
                                     to_string(partition), offset));
    }
    offsets[partition] = offset;
  }
  return offsets;
}

}  // namespace topickeeper
