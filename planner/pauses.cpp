#include "planner/pauses.h"

#include <limits>

#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"

namespace topickeeper {
namespace {

constexpr int64_t until_readable = std::numeric_limits<int64_t>::max();

PauseRecord pause_in(std::string_view data) {
  return decode_pause_record(data).value_or(PauseRecord{"*", until_readable});
}

}  // namespace

std::vector<PauseRecord> active_pauses(const State& state, int64_t now) {
  std::vector<PauseRecord> pauses;
  const auto add = [&](const ByName<std::string>& records) {
    for (const auto& [item, data] : records_in(records, pause_records)) {
      PauseRecord pause = pause_in(data);
      if (pause.until > now && !contains(pauses, pause)) pauses.push_back(std::move(pause));
    }
  };
  add(state.records);
  if (state.store_topic_records) add(*state.store_topic_records);
  return pauses;
}

Pauses::Pauses(const State& state, const PlanOptions& options)
    : options_(options), recorded_(active_pauses(state, options.now)) {}

std::string Pauses::describe(const ResourceKey& resource, const TopicSpec* spec) const {
  if (options_.consent.during_pause) return "";
  const std::string_view topic =
      resource.kind == ResourceKind::topic ? std::string_view(resource.name) : "";
  if (options_.settings.paused || (spec && spec->paused)) return "paused";
  for (const auto& [glob, until] : recorded_) {
    if (!matches_glob(glob, topic)) continue;
    if (until == until_readable)
      return "paused by a record that is damaged or from a newer release (resume '*' removes it)";
    return "paused for another " + rough_duration(until - options_.now);
  }
  return "";
}

Plan plan_pause(const PauseRecord& pause, const State& state, int64_t now) {
  Plan plan{state.cluster_id};
  const ResourceKey key = pause_record_key(pause.glob);
  if (pause.until != 0) plan.add(PutRecord{key, value_in(state.records, key.name), encode(pause)});
  for (const auto& [item, data] : records_in(state.records, pause_records)) {
    const PauseRecord other = pause_in(data);
    const ResourceKey other_key = record_key(std::string(pause_records) + item);
    const bool lifted = pause.until == 0 && other.glob == pause.glob;
    if (lifted || (other.until <= now && other_key != key))
      plan.add(PutRecord{other_key, std::string(data)});
  }
  return plan;
}

}  // namespace topickeeper
