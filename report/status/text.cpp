#include "report/status/text.h"

#include <fmt/chrono.h>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper {
namespace {

using ChangedValues = std::vector<ConfigChange>;

constexpr size_t max_recent_change_text = 400;

template <typename OtherAction>
ChangedValues values_set_by(const OtherAction& action) {
  if constexpr (requires { ChangedValues(action.changes); }) return action.changes;
  return {};
}

ChangedValues values_set_by(const CreateTopic& create) {
  const auto count = [](int given) {
    return given == 0 ? std::string("broker default") : std::to_string(given);
  };
  ChangedValues values = {{"partitions", {}, count(create.partitions)},
                          {"replicationFactor", {}, count(create.replication_factor)}};
  for (const auto& [key, value] : create.config) values.push_back({key, {}, value});
  return values;
}

ChangedValues values_set_by(const AddPartitions& add) {
  const size_t before = add.existing.size();
  return {{"partitions", std::to_string(before), std::to_string(before + add.count)}};
}

ChangedValues values_set_by(const Reassign& reassign) {
  ChangedValues values;
  for (const auto& [partition, from, to] : reassign.moves)
    values.push_back({fmt::format("partition {}", partition), to_string(from), to_string(to)});
  return values;
}

ChangedValues values_set_by(const WritePassword& write) { return {write.version}; }

ChangedValues values_set_by(const DeleteTopic& deletion) {
  return {{"partitions", std::to_string(deletion.partitions), {}}};
}

ChangedValues values_set_by(const RestoreThrottles& restore) { return restore.changes().changes; }

}  // namespace

std::string_view to_string(DaemonStatus::Sync sync) {
  constexpr auto names =
      std::to_array<std::string_view>({"starting", "in-sync", "out-of-sync", "error"});
  return names.at(static_cast<size_t>(sync));
}

std::string_view to_string(Drift::State state) {
  constexpr auto names = std::to_array<std::string_view>(
      {"applying", "failing", "conflict", "paused", "delete-pending", "waiting"});
  return names.at(static_cast<size_t>(state));
}

std::string_view to_string(ChangeCause cause) {
  constexpr auto names = std::to_array<std::string_view>({"git", "drift", "rebalance"});
  return names.at(static_cast<size_t>(cause));
}

std::string utc_timestamp(WallTime time) {
  return fmt::format("{:%FT%TZ}", fmt::gmtime(std::chrono::system_clock::to_time_t(time)));
}

std::string_view to_string(ChangeResult result) {
  return result_names.at(static_cast<size_t>(result));
}

ChangeResult result_of(const Outcome& outcome) {
  switch (outcome.kind) {
    case Outcome::Kind::done:
    case Outcome::Kind::unconfirmed:
      return ChangeResult::done;
    case Outcome::Kind::started:
    case Outcome::Kind::in_progress:
      return ChangeResult::started;
    case Outcome::Kind::failed:
      return ChangeResult::failed;
    case Outcome::Kind::deferred:
    case Outcome::Kind::skipped:
      break;
  }
  return ChangeResult::skipped;
}

std::vector<ConfigChange> changed_values(const Action& action) {
  return std::visit([](const auto& alternative) { return values_set_by(alternative); }, action);
}

std::string values_text(const std::vector<ConfigChange>& values) {
  const auto as_text = [](const ConfigChange& change) {
    return fmt::format("{}: {} -> {}", change.key, change.from.value_or("(unset)"),
                       change.to.value_or("(unset)"));
  };
  return join(transformed(values, as_text), ", ");
}

RecentChange to_recent_change(const AppliedChange& change) {
  return {.at = change.at,
          .type = std::string(type_name(change.action)),
          .resource = resource_of(change.action),
          .summary = truncated(summarise(change.action), max_recent_change_text),
          .values = truncated(values_text(changed_values(change.action)), max_recent_change_text),
          .result = result_of(change.outcome),
          .detail = truncated(change.outcome.detail, max_recent_change_text),
          .cause = std::string(to_string(change.cause)),
          .revision = change.revision,
          .owner = change.owner,
          .author = change.author,
          .is_bookkeeping = concerns_ownership(change.action) && !change.outcome.is_error()};
}

std::optional<bool> is_healthy(const DaemonStatus& status) {
  if (!status.health || status.health->error) return std::nullopt;
  return is_healthy(status.health->findings);
}

std::vector<BrokerStatus> broker_statuses(const DaemonStatus& status) {
  return transformed(status.brokers, [&](BrokerLoad load) -> BrokerStatus {
    const BrokerSummary* checked =
        status.health ? find_by(status.health->brokers, load.broker, &BrokerSummary::id) : nullptr;
    if (!checked || (checked->state != BrokerState::down) != load.live)
      return {load, load.live ? BrokerState::up : BrokerState::down};
    if (load.after.bytes == load.before.bytes) load.after.bytes = checked->bytes;
    load.before.bytes = checked->bytes;
    load.capacity = checked->capacity;
    load.rack = checked->rack;
    return {load, checked->state, checked->leaders};
  });
}

std::string truncated(std::string_view text, size_t max_bytes) {
  if (text.size() <= max_bytes) return std::string(text);
  while (max_bytes > 0 && (static_cast<unsigned char>(text[max_bytes]) & 0xC0) == 0x80) --max_bytes;
  return std::string(text.substr(0, max_bytes)) + "…";
}

}  // namespace topickeeper
