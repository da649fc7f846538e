#include "base/lookup.h"
#include "base/text.h"
#include "cluster/config/catalogue.h"
#include "cluster/config/table.h"
#include "cluster/config/values.h"

namespace topickeeper {
namespace {

constexpr std::string_view remote_storage_key = "remote.storage.enable";

// Canonical. Empty where a broker could not parse the override, which is reported on its own.
std::string effective_value(const ConfigMap& overrides, std::string_view key) {
  const catalogue::Entry& entry = *catalogue::find_entry(key);
  const std::string* stored = find_in(overrides, key);
  if (!stored) return std::string(entry.builtin.value_or(""));
  return catalogue::canonical_value(entry, *stored).value_or("");
}

bool is_switched_on(const ConfigMap& overrides, std::string_view key) {
  return overrides.contains(key) && effective_value(overrides, key) == "true";
}

void check_local_retention(const ConfigMap& overrides, std::string_view total_key,
                           std::vector<ConfigProblem>& problems) {
  constexpr int64_t follows_total = -2;
  const std::string key = fmt::format("local.{}", total_key);
  const auto local = parse_integer(effective_value(overrides, key));
  const auto total = parse_integer(effective_value(overrides, total_key));
  if (!local || !total || *local == follows_total || *local == *total) return;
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

constexpr KafkaVersion oldest_assumed_release{0, 10, 1};

// The releases that a value has to suit.
struct ReleaseSpan {
  KafkaVersion oldest;
  KafkaVersion newest;
};

Result<void> check_fits_releases(const catalogue::Entry& entry, const std::string& value,
                                 const ReleaseSpan& releases) {
  KafkaVersion needed = entry.since;
  if (entry.key == "compression.type" && value == "zstd") needed = {2, 1};
  if (entry.key == "cleanup.policy" && value != "compact" && value != "delete") needed = {0, 10, 1};
  if (entry.type == catalogue::Type::format) needed = *catalogue::message_format_release(value);
  if (releases.oldest < needed) {
    return fail("{}={} needs Kafka {} or later", entry.key, value, to_string(needed));
  }
  if (entry.removed && releases.newest >= *entry.removed) {
    return fail("{} was removed in Kafka {}", entry.key, to_string(*entry.removed));
  }
  if (entry.raised && releases.newest >= entry.raised->since &&
      parse_integer(value).value_or(0) < entry.raised->least) {
    return fail("{} must be at least {} from Kafka {}", entry.key, entry.raised->least,
                to_string(entry.raised->since));
  }
  return {};
}

Result<void> check_written_value(const std::string& key, const std::string& stored, bool kept,
                                 std::optional<KafkaVersion> version) {
  const auto* entry = catalogue::find_entry(key);
  if (kept && (!entry || (version && *version < entry->since))) return {};  // brokers ignore it
  if (!entry) {
    return fail(Error{fmt::format("Apache Kafka has no topic config '{}'", key),
                      "if this cluster's Kafka has it, list it under extraConfigs"});
  }
  const auto value = catalogue::canonical_value(*entry, stored);
  if (!value) {
    return fail(Error{
        fmt::format("{}: {}", key, value.error().message),
        kept ? "the topic already holds this value; declare a valid one" : value.error().hint});
  }
  if (kept) return {};
  if (key.starts_with("remote.log.") && *value == "true") return fail("{}=true needs KRaft", key);
  auto fits = check_fits_releases(*entry, *value,
                                  {version.value_or(oldest_assumed_release),
                                   version.value_or(catalogue::last_zookeeper_release)});
  if (!fits) {
    fits.error().hint =
        version ? fmt::format("kafkaVersion is {}", to_string(*version))
                : "ZooKeeper does not record the release: set kafkaVersion in topickeeper.yaml";
  }
  return fits;
}

}  // namespace

std::vector<ConfigProblem> check_between_keys(const ConfigMap& overrides) {
  std::vector<ConfigProblem> problems;
  const auto declared = [&](std::string_view key) {
    return overrides.contains(key) ? parse_integer(effective_value(overrides, key)) : std::nullopt;
  };
  // Their defaults, 0 and for ever, suit any value of the other.
  const auto least_lag = declared("min.compaction.lag.ms");
  const auto most_lag = declared("max.compaction.lag.ms");
  if (least_lag && most_lag && *least_lag > *most_lag) {
    problems.push_back(
        {"min.compaction.lag.ms",
         {fmt::format("min.compaction.lag.ms ({}) is above max.compaction.lag.ms ({})", *least_lag,
                      *most_lag)}});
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
    const auto* entry = catalogue::find_entry(key);
    const auto value = entry ? catalogue::canonical_value(*entry, stored) : "";
    if (!value) problems.push_back({key, {fmt::format("{}: {}", key, value.error().message)}});
  }
  return problems;
}

std::vector<ConfigProblem> check_unvalidated_write(const ConfigMap& before, const ConfigMap& after,
                                                   const ZooKeeperKafka& kafka) {
  std::vector<ConfigProblem> problems = check_between_keys(after);
  for (const auto& [key, value] : after) {
    const std::string* old = find_in(before, key);
    const bool kept = old && same_config_value(key, *old, value);
    if (!is_known_config(key) && matches_any_glob(kafka.vendor_keys, key)) continue;
    if (auto checked = check_written_value(key, value, kept, kafka.version); !checked) {
      problems.push_back({key, std::move(checked.error())});
    }
  }
  if (is_switched_on(before, remote_storage_key) != is_switched_on(after, remote_storage_key)) {
    problems.push_back({std::string(remote_storage_key),
                        {"remote.storage.enable cannot be switched through ZooKeeper",
                         "only a broker can tell whether that is safe; use Kafka's own tool"}});
  }
  return problems;
}

}  // namespace topickeeper
