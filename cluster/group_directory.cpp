#include "cluster/group_directory.h"

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper {

Result<void> GroupDirectory::connect(
    Reader& reader, std::span<const std::string> pinned_ids,
    const std::function<Result<BrokerPorts>(const State&)>& open_brokers) {
  if (old_consumers) {
    // Fail now if ZooKeeper does not answer, instead of waiting for it twice.
    if (auto reached = old_consumers->list(); !reached) return fail(reached.error());
  }
  const auto state = reader.read_resources({});
  if (state) {
    if (auto same = check_cluster_id(*state, pinned_ids); !same) return same;
  } else if (!old_consumers || !pinned_ids.empty()) {
    return fail(state.error());
  }
  brokers = state.and_then(open_brokers);
  return {};
}

Result<std::set<std::string>> GroupDirectory::names() const {
  std::set<std::string> all;
  if (old_consumers) {
    const auto old = old_consumers->list();
    if (!old) return fail(old.error());
    all.insert(old->begin(), old->end());
  }
  if (!brokers) {
    if (all.empty()) return fail(brokers.error());
    warn("only the groups under /consumers are known: " + brokers.error().message);
    return all;
  }
  const auto listed = brokers->groups->list();
  if (!listed) return fail(listed.error());
  all.insert(listed->begin(), listed->end());
  return all;
}

Result<std::optional<ConsumerGroup>> GroupDirectory::find(const std::string& name) const {
  auto old = old_consumers ? old_consumers->describe(name) : std::optional<ConsumerGroup>();
  if (!old) return old;
  if (*old) {
    const auto listed =
        brokers.and_then([](const BrokerPorts& ports) { return ports.groups->list(); });
    if (listed && contains(*listed, name)) {
      warn(fmt::format(
          "this is the group {} under /consumers; for the brokers' group of that name, use "
          "--bootstrap-server",
          printable(name)));
    }
    return old;
  }
  if (brokers) {
    auto found = brokers->groups->describe(name);
    if (found && *found && (*found)->may_be_stale) {
      warn(fmt::format("group {} may have newer offsets: {}", printable(name),
                       stale_group_error(**found).message));
    }
    return found;
  }
  if (!old_consumers) return fail(brokers.error());
  return fail("group {} is not under /consumers, and no broker could be asked: {}", printable(name),
              brokers.error().message);
}

Result<ConsumerGroups*> GroupDirectory::offset_store_for(const ConsumerGroup& group) const {
  if (!group.in_zookeeper)
    return brokers.map([](const BrokerPorts& ports) { return ports.groups.get(); });
  if (!old_consumers) return fail("offsets under /consumers need --zookeeper");
  return old_consumers.get();
}

LogOffsets GroupDirectory::log_end_offsets(std::span<const ConsumerGroup> groups) const {
  if (!brokers) {
    warn("log ends are not known: " + brokers.error().message);
    return {};
  }
  std::vector<TopicPartition> partitions;
  for (const ConsumerGroup& group : groups) {
    for (const auto& [partition, offset] : group.offsets) partitions.push_back(partition);
    for (const GroupMember& member : group.members)
      partitions.insert(partitions.end(), member.assigned.begin(), member.assigned.end());
  }
  LogOffsets ends = brokers->offset_reader->offsets_at(partitions, OffsetReader::end);
  for (const auto& [partition, end] : ends) {
    if (end) continue;
    warn(fmt::format("the log end of {}-{} is not known: {}", printable(partition.topic),
                     partition.partition, end.error().message));
  }
  return ends;
}

}  // namespace topickeeper
