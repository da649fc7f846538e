#include "spec/reassignment_file.h"

#include <limits>

#include <nlohmann/json.hpp>

#include "base/lookup.h"
#include "spec/reading/keys.h"
#include "spec/reading/topic_values.h"

namespace topickeeper::spec {
namespace {

struct FileEntry {
  std::optional<Located<std::string>> topic;
  std::optional<int> partition;
  std::optional<Replicas> replicas;
  std::vector<Located<std::string>> log_dirs;
};

void read_entry_topic(const Node& value, FileEntry& entry, ReadContext& context) {
  if (const auto name = read_topic_name(value, context)) entry.topic = {*name, context.at(value)};
}

void read_entry_replicas(const Node& value, FileEntry& entry, ReadContext& context) {
  Replicas& replicas = entry.replicas.emplace();
  const auto items = read_list(value, "a list of broker ids", context);
  // Kafka's controller would take this as an order to delete every replica.
  if (items.empty()) context.error(value, {"a partition needs at least one replica"});
  for (const Node& item : items) {
    const auto id = read_number(item, "a broker id", 0, std::numeric_limits<int>::max(), context);
    if (!id) continue;
    if (contains(replicas, *id))
      context.error(item, {fmt::format("broker {} is listed twice", *id)});
    replicas.push_back(*id);
  }
}

void read_entry_log_dirs(const Node& value, FileEntry& entry, ReadContext& context) {
  entry.log_dirs = read_names(value, "a list of log dirs", context);
}

constexpr auto topic_entry_keys =
    std::to_array<KeyDefinition<FileEntry>>({{"topic", ValueType::string, "", read_entry_topic}});

constexpr auto partition_entry_keys = std::to_array<KeyDefinition<FileEntry>>({
    {"topic", ValueType::string, "", read_entry_topic},
    {"partition", ValueType::integer, "",
     [](const Node& value, FileEntry& entry, ReadContext& context) {
       entry.partition =
           read_number(value, "a partition", 0, std::numeric_limits<int>::max(), context);
     }},
    {"replicas", ValueType::array, "", read_entry_replicas},
    {"log_dirs", ValueType::array, "", read_entry_log_dirs},
});

// Each of these files has a single list, under `key`. Passes each of its items to `read_entry`.
void read_list_file(const std::string& path, std::string_view key, Diagnostics& diagnostics,
                    const auto& read_entry) {
  read_document_file(path, diagnostics, [&](const Node& document, ReadContext& context) {
    if (!expect(document, Kind::map, "a JSON object", context)) return;
    if (const Node* version = document.find("version")) read_format_version(*version, context);
    const Node* list = document.find(key);
    const auto entries = list ? read_list(*list, "a list", context) : std::span<const Node>();
    if (entries.empty()) context.error(document, {fmt::format("the file lists no {}", key)});
    for (const Node& entry : entries) read_entry(entry, context);
  });
}

void read_target(const Node& node, ReassignmentFile& file, ReadContext& context) {
  FileEntry entry;
  if (!read_keys(node, partition_entry_keys, "a partition", entry, context)) return;
  require_keys(node, {"topic", "partition", "replicas"}, context);
  if (!entry.topic || !entry.partition || !entry.replicas) return;
  if (!entry.log_dirs.empty() && entry.log_dirs.size() != entry.replicas->size())
    return context.error(node, {"log_dirs must be as long as replicas"});
  for (size_t i = 0; i < entry.log_dirs.size(); ++i) {
    if (entry.log_dirs[i].value != "any")
      file.log_dirs.emplace((*entry.replicas)[i], entry.log_dirs[i]);
  }
  const auto [first, added] = file.targets[entry.topic->value].try_emplace(
      *entry.partition, Located<Replicas>{*entry.replicas, context.at(node)});
  if (added) return;
  context.error(node, {fmt::format("{}-{} is listed twice", entry.topic->value, *entry.partition),
                       "it is also at " + to_string(first->second.where)});
}

}  // namespace
}  // namespace topickeeper::spec

namespace topickeeper {

ReassignmentFile load_reassignment_file(const std::string& path, Diagnostics& diagnostics) {
  ReassignmentFile file;
  const auto read_entry = [&](const spec::Node& node, spec::ReadContext& context) {
    spec::read_target(node, file, context);
  };
  spec::read_list_file(path, "partitions", diagnostics, read_entry);
  return file;
}

void check_log_dirs(const ReassignmentFile& file,
                    const std::map<BrokerId, std::set<std::string>>& known,
                    Diagnostics& diagnostics) {
  for (const auto& [broker, folder] : file.log_dirs) {
    if (value_in(known, broker) == std::set{folder.value}) continue;
    diagnostics.push_back({Severity::error, folder.where,
                           "moving a replica to a chosen log dir is not supported",
                           "write \"any\" in log_dirs, or use Kafka's own tool"});
  }
}

std::vector<Located<std::string>> load_topics_to_move(const std::string& path,
                                                      Diagnostics& diagnostics) {
  std::vector<Located<std::string>> topics;
  const auto read_entry = [&](const spec::Node& node, spec::ReadContext& context) {
    spec::FileEntry entry;
    if (!spec::read_keys(node, spec::topic_entry_keys, "a topic", entry, context)) return;
    require_keys(node, {"topic"}, context);
    if (entry.topic) topics.push_back(*entry.topic);
  };
  spec::read_list_file(path, "topics", diagnostics, read_entry);
  return topics;
}

ByName<std::set<int>> load_election_file(const std::string& path, Diagnostics& diagnostics) {
  ByName<std::set<int>> partitions;
  const auto read_entry = [&](const spec::Node& node, spec::ReadContext& context) {
    spec::FileEntry entry;
    if (!spec::read_keys(node, spec::partition_entry_keys, "a partition", entry, context)) return;
    require_keys(node, {"topic", "partition"}, context);
    if (entry.topic && entry.partition) partitions[entry.topic->value].insert(*entry.partition);
  };
  spec::read_list_file(path, "partitions", diagnostics, read_entry);
  return partitions;
}

std::string to_reassignment_file(const ReassignmentTargets& targets) {
  auto entries = nlohmann::ordered_json::array();
  for (const auto& [topic, partitions] : targets) {
    for (const auto& [partition, replicas] : partitions) {
      entries.push_back({{"topic", topic},
                         {"partition", partition},
                         {"replicas", replicas.value},
                         {"log_dirs", std::vector<std::string>(replicas.value.size(), "any")}});
    }
  }
  return nlohmann::ordered_json{{"version", 1}, {"partitions", entries}}.dump() + "\n";
}

Desired declare_targets(const ReassignmentTargets& targets, const ByName<TopicState>& topics,
                        Diagnostics& diagnostics) {
  Desired desired;
  for (const auto& [name, partitions] : targets) {
    const Location& first = partitions.begin()->second.where;
    const TopicState* live = find_in(topics, name);
    if (!live || live->unreadable) {
      diagnostics.push_back({Severity::error, first,
                             live ? fmt::format("'{}' cannot be read: {}", name, *live->unreadable)
                                  : fmt::format("topic '{}' does not exist", name)});
      continue;
    }
    Assignment assignment = live->target_assignment();
    for (const auto& [partition, replicas] : partitions) {
      if (partition < count_of(assignment)) {
        assignment[partition] = replicas.value;
        continue;
      }
      diagnostics.push_back({Severity::error, replicas.where,
                             fmt::format("partition {}-{} does not exist: the topic has {}", name,
                                         partition, assignment.size())});
    }
    desired.topics.push_back({.name = name,
                              .where = first,
                              .assignment = Located<Assignment>{std::move(assignment), first},
                              .config = {.mode = DesiredConfig::Mode::merge}});
  }
  return desired;
}

}  // namespace topickeeper
