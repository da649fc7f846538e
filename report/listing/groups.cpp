#include "report/listing/groups.h"

#include "base/lookup.h"
#include "base/text.h"
#include "report/json/document.h"
#include "report/text/table.h"

namespace topickeeper {
namespace {

// As in Kafka's tool.
std::string group_table_text(Table table) {
  return "\n" + table_text(std::move(table), {.least_width = 15, .gap = 1});
}

struct ConsumerPosition {
  std::optional<int64_t> offset{};
  std::optional<int64_t> log_end{};
  std::optional<int64_t> lag{};
  GroupMember owner{};
};

std::map<TopicPartition, ConsumerPosition> consumer_positions(const ConsumerGroup& group,
                                                              const LogOffsets& ends) {
  std::map<TopicPartition, ConsumerPosition> positions;
  for (const auto& [partition, offset] : group.offsets) positions[partition].offset = offset;
  for (const GroupMember& member : group.members) {
    for (const TopicPartition& partition : member.assigned)
      positions[partition].owner = {member.id, member.host, member.client_id};
  }
  for (auto& [partition, position] : positions) {
    const auto* end = find_in(ends, partition);
    if (!end || !*end) continue;
    position.log_end = **end;
    if (position.offset) position.lag = **end - *position.offset;
  }
  return positions;
}

OutputJson group_json(const ConsumerGroup& group, const LogOffsets& ends) {
  OutputJson members = OutputJson::array();
  for (const GroupMember& member : group.members) {
    members.push_back({{"consumerId", member.id},
                       {"host", string_or_null(member.host)},
                       {"clientId", string_or_null(member.client_id)},
                       {"partitions", member.assigned.size()}});
  }
  OutputJson offsets = OutputJson::array();
  for (const auto& [partition, position] : consumer_positions(group, ends)) {
    offsets.push_back({{"topic", partition.topic},
                       {"partition", partition.partition},
                       {"currentOffset", value_or_null(position.offset)},
                       {"logEndOffset", value_or_null(position.log_end)},
                       {"lag", value_or_null(position.lag)},
                       {"consumerId", string_or_null(position.owner.id)}});
  }
  return {{"group", group.name},
          {"storage", group.in_zookeeper ? "zookeeper" : "kafka"},
          {"state", group.state},
          {"coordinator", string_or_null(group.coordinator)},
          {"assignmentStrategy", string_or_null(group.assignor)},
          {"members", members},
          {"offsets", offsets}};
}

std::string group_offsets_text(const ConsumerGroup& group, const LogOffsets& ends) {
  const auto cell = [](std::optional<int64_t> known) {
    return known ? std::to_string(*known) : "";
  };
  Table table = {{"GROUP", "TOPIC", "PARTITION", "CURRENT-OFFSET", "LOG-END-OFFSET", "LAG",
                  "CONSUMER-ID", "HOST", "CLIENT-ID"}};
  for (const auto& [partition, position] : consumer_positions(group, ends)) {
    table.push_back({group.name, partition.topic, cell(partition.partition), cell(position.offset),
                     cell(position.log_end), cell(position.lag), position.owner.id,
                     position.owner.host, position.owner.client_id});
  }
  return group_table_text(std::move(table));
}

// "orders:0,1;refunds:2".
std::string assignment_text(const GroupMember& member) {
  ByName<std::vector<int>> by_topic;
  for (const auto& [topic, partition] : member.assigned) by_topic[topic].push_back(partition);
  const auto parts = transformed(
      by_topic, [](const auto& topic) { return topic.first + ":" + join(topic.second, ","); });
  return join(parts, ";");
}

std::string group_members_text(const ConsumerGroup& group, GroupDetail detail) {
  Table table = {{"GROUP", "CONSUMER-ID", "HOST", "CLIENT-ID", "#PARTITIONS"}};
  if (detail == GroupDetail::assignments) table.back().emplace_back("CURRENT-ASSIGNMENT");
  for (const GroupMember& member : group.members) {
    table.push_back({group.name, member.id, member.host, member.client_id,
                     std::to_string(member.assigned.size())});
    if (detail == GroupDetail::assignments) table.back().push_back(assignment_text(member));
  }
  return group_table_text(std::move(table));
}

std::string group_state_text(const ConsumerGroup& group) {
  return group_table_text(
      {{"GROUP", "COORDINATOR (ID)", "ASSIGNMENT-STRATEGY", "STATE", "#MEMBERS"},
       {group.name, group.coordinator, group.assignor, group.state,
        std::to_string(group.members.size())}});
}

}  // namespace

std::string group_text(const ConsumerGroup& group, GroupDetail detail, const LogOffsets& ends) {
  if (detail == GroupDetail::offsets) return group_offsets_text(group, ends);
  return detail == GroupDetail::state ? group_state_text(group) : group_members_text(group, detail);
}

std::string group_states_text(const ByName<std::string>& states) {
  Table table = {{"GROUP", "STATE"}};
  for (const auto& [name, state] : states) table.push_back({name, state});
  return table_text(std::move(table), {.least_width = 15, .gap = 1});
}

std::string groups_json(std::span<const ConsumerGroup> groups, const LogOffsets& ends) {
  auto described = OutputJson::array();
  for (const ConsumerGroup& group : groups) described.push_back(group_json(group, ends));
  return json_document({{"groups", described}});
}

std::string new_offsets_text(std::span<const ConsumerGroup> groups) {
  Table table = {{"GROUP", "TOPIC", "PARTITION", "NEW-OFFSET"}};
  for (const ConsumerGroup& group : groups) {
    for (const auto& [partition, offset] : group.offsets) {
      table.push_back({group.name, partition.topic, std::to_string(partition.partition),
                       std::to_string(offset)});
    }
  }
  return group_table_text(std::move(table));
}

std::string new_offsets_json(std::span<const ConsumerGroup> groups, ResetMode mode) {
  auto offsets = OutputJson::array();
  for (const ConsumerGroup& group : groups) {
    for (const auto& [partition, offset] : group.offsets) {
      offsets.push_back({{"group", group.name},
                         {"topic", partition.topic},
                         {"partition", partition.partition},
                         {"newOffset", offset}});
    }
  }
  const bool executed = mode == ResetMode::execute && !groups.empty();
  return json_document({{"executed", executed}, {"offsets", offsets}});
}

}  // namespace topickeeper
