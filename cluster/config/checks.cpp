#include "base/lookup.h"
#include "base/text.h"
#include "cluster/config/catalogue.h"
#include "cluster/config/definitions.h"
#include "cluster/config/values.h"

namespace topickeeper {
namespace {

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
