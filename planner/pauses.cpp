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
  for (const auto& [item, data] : records_in(state.records, pause_records)) {
    if (PauseRecord pause = pause_in(data); pause.until > now) pauses.push_back(std::move(pause));
  }
  return pauses;
}

Pauses::Pauses(const State& state, const PlanOptions& options)
    : options_(options), recorded_(active_pauses(state, options.now)) {}

std::string Pauses::describe(std::string_view topic, const TopicSpec* spec) const {
  // A pause is there so that someone can work by hand, and these are the commands for that.
  if (options_.command_line_consents) return "";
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
  if (pause.until != 0)
    plan.actions.emplace_back(PutRecord{key, value_in(state.records, key.name), encode(pause)});
  for (const auto& [item, data] : records_in(state.records, pause_records)) {
    const PauseRecord other = pause_in(data);
    const ResourceKey other_key = record_key(std::string(pause_records) + item);
    const bool lifted = pause.until == 0 && other.glob == pause.glob;
    if (lifted || (other.until <= now && other_key != key))
      plan.actions.emplace_back(PutRecord{other_key, std::string(data)});
  }
  return plan;
}

}  // namespace topickeeper
