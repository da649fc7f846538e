#include "spec/reading/topic_values.h"

#include <algorithm>
#include <limits>

#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"
#include "cluster/config/catalogue.h"
#include "cluster/resources/topic_name.h"
#include "spec/limits.h"

namespace topickeeper::spec {
namespace {

Result<Replicas> parse_broker_ids(std::span<const std::string_view> written) {
  if (written.empty()) return fail("the list of brokers is empty");
  if (std::ssize(written) > max_replication_factor)
    return fail("the list passes the limit of {} brokers", max_replication_factor);
  Replicas ids;
  for (const std::string_view text : written) {
    const int64_t id = parse_whole_number(text).value_or(-1);
    if (id < 0 || id > std::numeric_limits<BrokerId>::max())
      return fail("'{}' is not a broker id", trim(text));
    ids.push_back(static_cast<BrokerId>(id));
  }
  Replicas sorted = ids;
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end())
    return fail("broker {} is listed twice", *twice);
  return ids;
}

std::optional<Replicas> read_broker_ids(const Node& node, ReadContext& context) {
  if (!expect(node, Kind::list, "a list of broker ids", context)) return std::nullopt;
  std::vector<std::string_view> written;
  for (const Node& item : node.items()) {
    const auto text = read_text(item, "a broker id", context);
    if (!text) return std::nullopt;
    written.push_back(*text);
  }
  return context.accept(node, parse_broker_ids(written));
}

bool append_partition(Assignment& assignment, std::optional<Replicas> replicas, const Node& node,
                      ReadContext& context) {
  if (!replicas) return false;
  if (!assignment.empty() && replicas->size() != assignment.front().size()) {
    context.error(node,
                  {fmt::format("partition {} has {}, but partition 0 has {}", assignment.size(),
                               counted(count_of(*replicas), "replica"), assignment.front().size()),
                   "Kafka needs the same number for every partition"});
    return false;
  }
  assignment.push_back(std::move(*replicas));
  return true;
}

}  // namespace

std::optional<std::string> read_topic_name(const Node& node, ReadContext& context) {
  const auto name = read_name(node, "a topic name", context);
  if (!name) return std::nullopt;
  return context.accept(node, check_topic_name(*name).map([&] { return std::string(*name); }));
}

std::optional<Located<int>> read_partitions(const Node& node, ReadContext& context) {
  const auto count = read_number(node, "partitions", 1, max_partitions, context);
  if (!count) return std::nullopt;
  return Located<int>{*count, context.at(node)};
}

std::optional<Located<int>> read_replication_factor(const Node& node, ReadContext& context) {
  const auto count =
      read_number(node, "the replication factor", 1, max_replication_factor, context);
  if (!count) return std::nullopt;
  return Located<int>{*count, context.at(node)};
}

std::optional<Located<Assignment>> read_assignment(const Node& node, ReadContext& context) {
  const bool is_text = node.kind() == Kind::scalar;
  if (!expect(node, is_text ? Kind::scalar : Kind::list, "a list of replica lists", context))
    return std::nullopt;
  const auto count = is_text ? std::ranges::count(node.text(), ',') + 1 : std::ssize(node.items());
  if (count == 0 || count > max_partitions) {
    return context.reject(
        node, {fmt::format("the assignment has {} partitions; the limits are 1 and {}", count,
                           max_partitions)});
  }
  Assignment assignment;
  if (is_text) {
    // As a list, each partition would have counted.
    if (context.budget) context.spend(Counted::values, static_cast<size_t>(count), node);
    for (const std::string_view ids : split(node.text(), ',')) {
      auto replicas = context.accept(node, parse_broker_ids(split(ids, ':')));
      if (!append_partition(assignment, std::move(replicas), node, context)) return std::nullopt;
    }
  }
  for (const Node& item : node.items()) {
    if (!append_partition(assignment, read_broker_ids(item, context), item, context))
      return std::nullopt;
  }
  return Located<Assignment>{std::move(assignment), context.at(node)};
}

std::optional<Located<std::vector<BrokerId>>> read_brokers(const Node& node, ReadContext& context) {
  auto ids = read_broker_ids(node, context);
  if (!ids) return std::nullopt;
  std::ranges::sort(*ids);
  return Located<std::vector<BrokerId>>{std::move(*ids), context.at(node)};
}

bool is_well_formed_config_key(std::string_view key) {
  return !key.empty() && key.size() <= max_config_key_bytes &&
         std::ranges::all_of(key, [](char c) { return c > ' ' && c <= '~' && c != '='; });
}

bool check_config_key(const Node& key, ReadContext& context) {
  const auto name = read_name(key, "a config key", context);
  if (!name) return false;
  if (is_throttle_config(*name)) {
    context.error(key,
                  {fmt::format("{} is a replication throttle, which cannot be declared", *name),
                   "remove it: throttles belong to whoever is moving replicas"});
    return false;
  }
  if (is_known_config(*name)) return true;
  if (name->size() > max_config_key_bytes) {
    context.error(key, {fmt::format("a config key is longer than the limit of {} bytes",
                                    max_config_key_bytes)});
    return false;
  }
  if (!is_well_formed_config_key(*name)) {
    context.error(
        key, {fmt::format("'{}' is not a config key", *name), "write each config as 'key: value'"});
    return false;
  }
  if (matches_any_glob(context.extra_configs, *name)) return true;
  // Warn once per file about a vendor's key, but report every use of a misspelt one.
  if (context.vendor_config_keys.contains(*name)) return true;
  if (context.collector.full()) return false;
  if (auto mistake = mistaken_config_key(*name)) {
    context.error(key, std::move(*mistake));
    return false;
  }
  context.collector.warning(context.at(key),
                            {fmt::format("Apache Kafka has no topic config '{}'", *name),
                             "if your brokers do, list it under extraConfigs in topickeeper.yaml"});
  context.vendor_config_keys.emplace(*name);
  return true;
}

std::optional<std::string> read_config_value(std::string_view key, const Node& node,
                                             ReadContext& context) {
  const auto text = read_config_text(node, context);
  return text ? context.accept(node, normalise_config(key, *text)) : std::nullopt;
}

void check_ignored_configs(const DesiredConfig& config, DiagnosticCollector& collector) {
  for (const std::string& key : config.ignored) {
    if (const auto* value = find_in(config.values, key)) {
      collector.error(value->where,
                      {fmt::format("{} is both in config and in ignoreConfigs", key),
                       "keep one; a null value drops a config that comes from defaults"});
    }
  }
}

void check_topic(const TopicSpec& topic, DiagnosticCollector& collector) {
  ConfigMap overrides;
  for (const auto& [key, value] : topic.config.values) overrides.emplace(key, value.value);
  for (ConfigProblem& problem : check_between_keys(overrides)) {
    const auto* value = find_in(topic.config.values, problem.key);
    collector.error(value ? value->where : topic.where, std::move(problem.error));
  }
  check_ignored_configs(topic.config, collector);
  if (!topic.assignment || !topic.brokers) return;
  for (const Replicas& replicas : topic.assignment->value) {
    for (const BrokerId id : replicas) {
      if (std::ranges::binary_search(topic.brokers->value, id)) continue;
      return collector.error(
          topic.brokers->where,
          {fmt::format("replicaAssignment uses broker {}, which 'brokers' leaves out", id)});
    }
  }
}

}  // namespace topickeeper::spec
