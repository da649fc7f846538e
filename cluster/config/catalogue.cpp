#include "cluster/config/catalogue.h"

#include <array>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/config/definitions.h"

namespace topickeeper {
namespace {

constexpr auto throttle_keys = std::to_array<std::string_view>({
    "follower.replication.throttled.rate",
    "follower.replication.throttled.replicas",
    "leader.replication.throttled.rate",
    "leader.replication.throttled.replicas",
    "replica.alter.log.dirs.io.max.bytes.per.second",
});

struct MisplacedKey {
  std::string_view key;
  std::string_view hint;
};

// Keys that people often set on a topic, although they are not topic configs.
constexpr std::string_view set_on_brokers = "it can only be set on the brokers";
constexpr auto misplaced_keys = std::to_array<MisplacedKey>({
    {"partitions", "set 'partitions' beside 'config'"},
    {"num.partitions", "set 'partitions' beside 'config'"},
    {"replication.factor", "set 'replicationFactor' beside 'config'"},
    {"default.replication.factor", "set 'replicationFactor' beside 'config'"},
    {"retention", "did you mean 'retention.ms'?"},
    {"retention.days", "did you mean 'retention.ms'? It takes values such as 7d"},
    {"auto.create.topics.enable", set_on_brokers},
    {"delete.topic.enable", set_on_brokers},
    {"log.cleaner.enable", set_on_brokers},
    {"log.cleaner.threads", set_on_brokers},
    {"log.retention.check.interval.ms", set_on_brokers},
    {"offsets.retention.minutes", set_on_brokers},
    {"replica.fetch.max.bytes", set_on_brokers},
});

// Gives the same result for min.insync.replicas, MIN_INSYNC_REPLICAS and minInsyncReplicas.
std::string letters_of(std::string_view key) {
  std::string letters = lower_case(key);
  std::erase_if(letters, [](char c) { return c == '.' || c == '_' || c == '-'; });
  return letters;
}

constexpr std::string_view remote_storage_key = "remote.storage.enable";

// Returns the canonical value. It is empty for an override that cannot be parsed, which another
// check reports.
std::string effective_value(const ConfigMap& overrides, std::string_view key) {
  const catalogue::Definition& definition = *catalogue::find_definition(key);
  const std::string* stored = find_in(overrides, key);
  if (!stored) return std::string(definition.builtin.value_or(""));
  return catalogue::canonical_value(definition, *stored).value_or("");
}

bool is_switched_on(const ConfigMap& overrides, std::string_view key) {
  return overrides.contains(key) && effective_value(overrides, key) == "true";
}

void check_local_retention(const ConfigMap& overrides, std::string_view total_key,
                           std::vector<ConfigProblem>& problems) {
  constexpr int64_t same_as_total = -2;
  if (!overrides.contains(total_key)) return;  // Only the planner knows the brokers' default.
  const std::string key = fmt::format("local.{}", total_key);
  const auto local = parse_integer(effective_value(overrides, key));
  const auto total = parse_integer(effective_value(overrides, total_key));
  if (!local || !total || *local == same_as_total || *local == *total) return;
  if (*total >= 0 && (*local < 0 || *local > *total)) {
    problems.push_back(
        {key,
         {fmt::format("{} ({}) keeps more than {} ({})", key, *local, total_key, *total),
          fmt::format("lower it, or declare a larger {}", total_key)}});
  } else if (is_switched_on(overrides, "remote.log.copy.disable")) {
    problems.push_back(
        {key,
         {fmt::format("with remote.log.copy.disable, {} must be -2 or equal {}", key, total_key)}});
  }
}

}  // namespace

bool is_known_config(std::string_view key) { return catalogue::find_definition(key) != nullptr; }

bool is_throttle_config(std::string_view key) { return contains(throttle_keys, key); }

std::optional<std::string_view> builtin_default(std::string_view key) {
  const auto* definition = catalogue::find_definition(key);
  return definition ? definition->builtin : std::nullopt;
}

std::optional<Error> mistaken_config_key(std::string_view key) {
  if (is_known_config(key)) return std::nullopt;
  const auto near_miss_of = [&](std::string_view known) {
    return Error{fmt::format("unknown config '{}'", key), fmt::format("did you mean '{}'?", known)};
  };
  const std::string letters = letters_of(key);
  std::vector<std::string_view> known;
  for (const catalogue::Definition& definition : catalogue::definitions()) {
    known.push_back(definition.key);
    if (letters == letters_of(definition.key)) return near_miss_of(definition.key);
    if (definition.broker_keys.empty()) continue;
    for (const std::string_view broker_key : split(definition.broker_keys, ' ')) {
      if (key == broker_key) {
        return Error{fmt::format("'{}' is a broker's setting, not a topic config", key),
                     fmt::format("on a topic it is '{}'", definition.key)};
      }
      if (letters_of(broker_key) == "log" + letters) return near_miss_of(definition.key);
    }
  }
  for (const MisplacedKey& misplaced : misplaced_keys) {
    if (letters == letters_of(misplaced.key))
      return Error{fmt::format("'{}' is not a topic config", key), std::string(misplaced.hint)};
  }
  if (const auto guess = closest_match(key, known)) return near_miss_of(*guess);
  return std::nullopt;
}

std::vector<ConfigProblem> check_between_keys(const ConfigMap& overrides) {
  std::vector<ConfigProblem> problems;
  const auto declared = [&](std::string_view key) {
    return overrides.contains(key) ? parse_integer(effective_value(overrides, key)) : std::nullopt;
  };
  // The defaults, 0 and infinite, cannot conflict with any value of the other key.
  const auto min_lag = declared("min.compaction.lag.ms");
  const auto max_lag = declared("max.compaction.lag.ms");
  if (min_lag && max_lag && *min_lag > *max_lag) {
    problems.push_back(
        {"min.compaction.lag.ms",
         {fmt::format("min.compaction.lag.ms ({}) is above max.compaction.lag.ms ({})", *min_lag,
                      *max_lag)}});
  }
  if (!is_switched_on(overrides, remote_storage_key)) return problems;
  if (effective_value(overrides, "cleanup.policy").starts_with("compact")) {
    problems.push_back({std::string(remote_storage_key),
                        {"remote.storage.enable cannot be true on a compacted topic"}});
  }
  check_local_retention(overrides, "retention.bytes", problems);
  check_local_retention(overrides, "retention.ms", problems);
  return problems;
}

std::vector<ConfigProblem> check_parsable(const ConfigMap& overrides) {
  std::vector<ConfigProblem> problems;
  for (const auto& [key, stored] : overrides) {
    const auto* definition = catalogue::find_definition(key);
    const auto value = definition ? catalogue::canonical_value(*definition, stored) : "";
    if (!value) problems.push_back({key, {fmt::format("{}: {}", key, value.error().message)}});
  }
  return problems;
}

}  // namespace topickeeper
