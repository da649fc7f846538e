#include "cluster/config/discarding.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/config/catalogue.h"

namespace topickeeper {
namespace {

using Value = std::optional<std::string>;
using Consequence = std::optional<std::string>;

constexpr int64_t unlimited = std::numeric_limits<int64_t>::max();

// A negative value means unlimited.
int64_t limit_of(const Value& value, int64_t if_unknown) {
  const auto number = value ? parse_integer(trim(*value)) : std::nullopt;
  if (!number) return if_unknown;
  return *number < 0 ? unlimited : *number;
}

struct ValueChange {
  const DataLoss& values;
  const OtherConfig& other;

  std::string after() const { return describe_effective(values.key, values.to); }
  std::string today() const { return describe_effective(values.key, values.from) + " today"; }

  bool may_be_lower() const { return limit_of(values.to, 0) < limit_of(values.from, unlimited); }

  // Whether the value may change from something else to `wanted`.
  bool may_become(std::string_view wanted) const {
    const auto is = [&](const Value& value) {
      return same_config_value(values.key, *value, wanted);
    };
    return (!values.from || !is(values.from)) && (!values.to || is(values.to));
  }
};

// Each of these returns the consequence, or nothing if no record is at risk.

Consequence shorter_retention(const ValueChange& change) {
  if (!change.may_be_lower()) return std::nullopt;
  return fmt::format("records older than {} will be deleted; {}", change.after(), change.today());
}

Consequence smaller_retention(const ValueChange& change) {
  if (!change.may_be_lower()) return std::nullopt;
  return fmt::format("records beyond {} in a partition will be deleted; {}", change.after(),
                     change.today());
}

Consequence other_cleanup(const ValueChange& change) {
  const auto& [key, from, to] = change.values;
  if (from && to && same_config_value(key, *from, *to)) return std::nullopt;
  const bool begins_compacting =
      to && may_include(to, "compact") && !(from && may_include(from, "compact"));
  return fmt::format("cleanup becomes {}, so {}; {}", change.after(),
                     begins_compacting ? "all but the last record of each key will be deleted"
                                       : "records that are kept now may be deleted",
                     change.today());
}

Consequence earlier_compaction(const ValueChange& change) {
  if (!change.may_be_lower() || !may_include(change.other("cleanup.policy"), "compact"))
    return std::nullopt;
  return fmt::format("compaction may discard records after {}; {}", change.after(), change.today());
}

Consequence unclean_elections(const ValueChange& change) {
  if (!change.may_become("true")) return std::nullopt;
  return "a replica that lacks acknowledged records may become leader, which discards them";
}

Consequence remote_storage_off(const ValueChange& change) {
  if (!change.may_become("false")) return std::nullopt;
  return "records in remote storage will be deleted";
}

bool may_expire_by_time(const ValueChange& change) {
  return may_include(change.other("cleanup.policy"), "delete") &&
         limit_of(change.other("retention.ms"), 0) != unlimited;
}

Consequence producer_timestamps(const ValueChange& change) {
  const bool delays_compaction = may_include(change.other("cleanup.policy"), "compact") &&
                                 limit_of(change.other("min.compaction.lag.ms"), unlimited) > 0;
  if (!change.may_become("CreateTime") || !(may_expire_by_time(change) || delays_compaction))
    return std::nullopt;
  return fmt::format(
      "a record's age will count from its producer's timestamp, so one that is sent with an old "
      "timestamp is deleted at once; {}",
      change.today());
}

// A limit on timestamps within the retention rejects records that would otherwise be acknowledged
// and then expire at once. Raising it past the retention removes that protection.
Consequence older_timestamps(const ValueChange& change) {
  const int64_t before = limit_of(change.values.from, 0);
  const int64_t after = limit_of(change.values.to, unlimited);
  const int64_t retention = limit_of(change.other("retention.ms"), before);
  if (before > retention || after <= retention || !may_expire_by_time(change) ||
      change.other("message.timestamp.type") == "LogAppendTime")
    return std::nullopt;
  return fmt::format(
      "records that are older than the retention will be accepted and then deleted at once; {}",
      change.today());
}

struct DiscardingKey {
  std::string_view key;
  Consequence (*consequence)(const ValueChange&);
  bool by_replica = true;
};

constexpr auto discarding_configs = std::to_array<DiscardingKey>({
    {"cleanup.policy", other_cleanup},
    {"delete.retention.ms", earlier_compaction},
    {"message.timestamp.before.max.ms", older_timestamps},
    {"message.timestamp.difference.max.ms", older_timestamps},
    {"message.timestamp.type", producer_timestamps},
    {"min.compaction.lag.ms", earlier_compaction},
    {.key = "remote.storage.enable", .consequence = remote_storage_off, .by_replica = false},
    {"retention.bytes", smaller_retention},
    {"retention.ms", shorter_retention},
    {.key = "unclean.leader.election.enable",
     .consequence = unclean_elections,
     .by_replica = false},
});

const DiscardingKey* find_discarding(std::string_view key) {
  return find_by(discarding_configs, key, &DiscardingKey::key);
}

}  // namespace

std::vector<std::string_view> discarding_keys() {
  return transformed(discarding_configs, &DiscardingKey::key);
}

bool can_discard_records(std::string_view key) { return find_discarding(key) != nullptr; }

bool differs_by_replica(std::string_view key) {
  return can_discard_records(key) && find_discarding(key)->by_replica;
}

bool may_include(const std::optional<std::string>& policy, std::string_view mode) {
  return !policy || policy->find(mode) != std::string::npos;
}

std::string describe_effective(std::string_view key, const std::optional<std::string>& value) {
  if (!value) return "the broker's default";
  return human_config_value(key, *value).value_or(*value);
}

std::optional<std::string> consequence_of(const DataLoss& change, const OtherConfig& other) {
  const auto* known = find_discarding(change.key);
  return known ? known->consequence({change, other}) : std::nullopt;
}

bool consent_covers(const DataLoss& accepted, const DataLoss& loss) {
  const auto is_harmless = [&](const Value& from, const Value& to) {
    return !consequence_of({loss.key, from, to}, [](std::string_view) { return std::nullopt; });
  };
  return accepted.key == loss.key && (!accepted.from || is_harmless(loss.from, accepted.from)) &&
         (!accepted.to || is_harmless(accepted.to, loss.to));
}

}  // namespace topickeeper
