#include "planner/pauses.h"

#include <limits>
#include <set>
#include <tuple>

#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"

namespace topickeeper {
namespace {

PauseEntry pause_in(std::string_view data) {
  return decode_pause_entry(data).value_or(
      PauseEntry{"*", undecodable_pause_end, "its record is damaged or from a newer release"});
}

}  // namespace

std::vector<PauseEntry> active_pauses(const State& state, int64_t now) {
  std::vector<PauseEntry> pauses;
  std::set<std::tuple<std::string, int64_t, std::string>> seen;
  const auto add = [&](const ByName<std::string>& entries) {
    for (const auto& [item, data] : entries_in(entries, pause_entries)) {
      PauseEntry pause = pause_in(data);
      if (pause.until > now && seen.emplace(pause.glob, pause.until, pause.reason).second)
        pauses.push_back(std::move(pause));
    }
  };
  add(state.store_entries);
  if (state.store_topic_entries) add(*state.store_topic_entries);
  return pauses;
}

Pauses::Pauses(const State& state, const PlanOptions& options)
    : options_(options),
      stored_(active_pauses(state, options.now)),
      globs_(transformed(stored_, &PauseEntry::glob)) {}

std::optional<std::string> Pauses::describe(const ResourceKey& resource,
                                            const TopicSpec* spec) const {
  if (options_.consent.during_pause) return std::nullopt;
  const std::string_view topic =
      resource.kind == ResourceKind::topic ? std::string_view(resource.name) : "";
  if (options_.settings.paused || (spec && spec->paused)) return "paused";
  const std::vector<size_t> matching = globs_.matching(topic);
  if (matching.empty()) return std::nullopt;
  const auto& [glob, until, reason] = stored_[matching.front()];
  if (until == undecodable_pause_end)
    return "paused by a record that is damaged or from a newer release (resume '*' removes it)";
  return fmt::format("paused for another {}{}", rough_duration(until - options_.now),
                     reason.empty() ? "" : " (" + reason + ")");
}

Plan plan_pause(const PauseEntry& pause, const State& state, int64_t now) {
  Plan plan{state.cluster_id};
  const ResourceKey key = pause_entry_key(pause.glob);
  if (pause.until != 0)
    plan.add(PutStoreEntry{key, value_in(state.store_entries, key.name), encode(pause)});
  for (const auto& [item, data] : entries_in(state.store_entries, pause_entries)) {
    const PauseEntry other = pause_in(data);
    const ResourceKey other_key = store_entry_key(std::string(pause_entries) + item);
    const bool lifted = pause.until == 0 && other.glob == pause.glob;
    if (lifted || (other.until <= now && other_key != key))
      plan.add(PutStoreEntry{other_key, std::string(data)});
  }
  return plan;
}

PauseStatus pause_status(const std::string& glob, const State& state, const State* via_brokers,
                         int64_t now) {
  std::set<std::string> globs;
  for (const State* source : {&state, via_brokers}) {
    if (!source) continue;
    for (const PauseEntry& pause : active_pauses(*source, now)) globs.insert(pause.glob);
  }
  const bool is_paused = globs.erase(glob) > 0;
  const auto matches = [&](const auto& topic) { return matches_glob(glob, topic.first); };
  return {.is_paused = is_paused,
          .other_globs = {globs.begin(), globs.end()},
          .matching_topics = std::ranges::count_if(state.topics, matches)};
}

}  // namespace topickeeper
