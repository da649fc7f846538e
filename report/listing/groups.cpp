#include "report/listing/groups.h"

#include <nlohmann/json.hpp>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper {
namespace {

using GroupTable = std::vector<std::vector<std::string>>;

// As in Kafka's tool: a blank line first, columns at least 15 wide, and "-" for nothing.
std::string group_table_text(GroupTable table) {
  std::vector<size_t> widths(table.front().size(), 15);
  for (auto& row : table) {
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = row[i].empty() ? "-" : printable(row[i]);
      widths[i] = std::max(widths[i], row[i].size());
    }
  }
  std::string text = "\n";
  for (const auto& row : table) {
    for (size_t i = 0; i + 1 < row.size(); ++i) text += fmt::format("{:{}} ", row[i], widths[i]);
    text += row.back() + "\n";
  }
  return text;
}

std::string groups_document(nlohmann::ordered_json document) {
  nlohmann::ordered_json whole = {{"version", 1}};
  for (const auto& [key, value] : document.items()) whole[key] = value;
  return whole.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
}

struct ReadPosition {
  std::optional<int64_t> offset{};
  std::optional<int64_t> log_end{};
  std::optional<int64_t> lag{};
  GroupMember owner{};
};

std::map<TopicPartition, ReadPosition> read_positions(const ConsumerGroup& group,
                                                      const LogOffsets& ends) {
  std::map<TopicPartition, ReadPosition> positions;
  for (const auto& [where, offset] : group.offsets) positions[where].offset = offset;
  for (const GroupMember& member : group.members) {
    for (const TopicPartition& where : member.assigned) {
      positions[where].owner = {member.id, member.host, member.client_id};
    }
  }
  for (auto& [where, position] : positions) {
    const auto* end = find_in(ends, where);
    if (!end || !*end) continue;
    position.log_end = **end;
    if (position.offset) position.lag = **end - *position.offset;
  }
  return positions;
}

nlohmann::ordered_json group_json(const ConsumerGroup& group, const LogOffsets& ends) {
  using Value = nlohmann::ordered_json;
  const auto number = [](std::optional<int64_t> known) { return known ? Value(*known) : Value(); };
  const auto text = [](const std::string& known) { return known.empty() ? Value() : Value(known); };
  Value members = Value::array();
  for (const GroupMember& member : group.members) {
    members.push_back({{"consumerId", member.id},
                       {"host", text(member.host)},
                       {"clientId", text(member.client_id)},
                       {"partitions", member.assigned.size()}});
  }
  Value offsets = Value::array();
  for (const auto& [where, position] : read_positions(group, ends)) {
    offsets.push_back({{"topic", where.topic},
                       {"partition", where.partition},
                       {"currentOffset", number(position.offset)},
                       {"logEndOffset", number(position.log_end)},
                       {"lag", number(position.lag)},
                       {"consumerId", text(position.owner.id)}});
  }
  return {{"group", group.name},
          {"storage", group.in_zookeeper ? "zookeeper" : "kafka"},
          {"state", group.state},
          {"coordinator", text(group.coordinator)},
          {"assignmentStrategy", text(group.assignor)},
          {"members", members},
          {"offsets", offsets}};
}

}  // namespace

std::string group_names_text(const std::set<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += printable(name) + "\n";
  return text;
}

std::string group_names_json(const std::set<std::string>& names) {
  return groups_document({{"groups", names}});
}

std::string group_offsets_text(const ConsumerGroup& group, const LogOffsets& ends) {
  const auto cell = [](std::optional<int64_t> known) {
    return known ? std::to_string(*known) : "";
  };
  GroupTable table = {{"GROUP", "TOPIC", "PARTITION", "CURRENT-OFFSET", "LOG-END-OFFSET", "LAG",
                       "CONSUMER-ID", "HOST", "CLIENT-ID"}};
  for (const auto& [where, position] : read_positions(group, ends)) {
    table.push_back({group.name, where.topic, cell(where.partition), cell(position.offset),
                     cell(position.log_end), cell(position.lag), position.owner.id,
                     position.owner.host, position.owner.client_id});
  }
  return group_table_text(std::move(table));
}

std::string group_members_text(const ConsumerGroup& group) {
  GroupTable table = {{"GROUP", "CONSUMER-ID", "HOST", "CLIENT-ID", "#PARTITIONS"}};
  for (const GroupMember& member : group.members) {
    table.push_back({group.name, member.id, member.host, member.client_id,
                     std::to_string(member.assigned.size())});
  }
  return group_table_text(std::move(table));
}

std::string group_state_text(const ConsumerGroup& group) {
  return group_table_text(
      {{"GROUP", "COORDINATOR (ID)", "ASSIGNMENT-STRATEGY", "STATE", "#MEMBERS"},
       {group.name, group.coordinator, group.assignor, group.state,
        std::to_string(group.members.size())}});
}

std::string groups_json(std::span<const ConsumerGroup> groups, const LogOffsets& ends) {
  auto described = nlohmann::ordered_json::array();
  for (const ConsumerGroup& group : groups) described.push_back(group_json(group, ends));
  return groups_document({{"groups", described}});
}

std::string new_offsets_text(std::span<const ConsumerGroup> groups) {
  GroupTable table = {{"GROUP", "TOPIC", "PARTITION", "NEW-OFFSET"}};
  for (const ConsumerGroup& group : groups) {
    for (const auto& [where, offset] : group.offsets) {
      table.push_back(
          {group.name, where.topic, std::to_string(where.partition), std::to_string(offset)});
    }
  }
  return group_table_text(std::move(table));
}

std::string new_offsets_json(std::span<const ConsumerGroup> groups, bool executed) {
  auto offsets = nlohmann::ordered_json::array();
  for (const ConsumerGroup& group : groups) {
    for (const auto& [where, offset] : group.offsets) {
      offsets.push_back({{"group", group.name},
                         {"topic", where.topic},
                         {"partition", where.partition},
                         {"newOffset", offset}});
    }
  }
  return groups_document({{"executed", executed}, {"offsets", offsets}});
}

}  // namespace topickeeper
