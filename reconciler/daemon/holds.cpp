#include "reconciler/daemon/holds.h"

#include "base/lookup.h"
#include "base/units.h"
#include "planner/resources/resource_type.h"

namespace topickeeper {
namespace {

constexpr Duration flap_window = std::chrono::minutes(10);
constexpr int max_corrections_of_one_value = 4;
constexpr int max_corrections = 40;  // for a concurrent writer that sets a new value each time

size_t hash_of_replaced_value(const Action& action) {
  std::string text = summarise(action);
  if (const auto* alter = std::get_if<AlterConfig>(&action)) {
    for (const ConfigChange& change : alter->changes) text += "\n" + change.from.value_or("");
  }
  return std::hash<std::string>()(text);
}

}  // namespace

void RetryBackoff::failed(const Action& action, const Outcome& outcome, Instant now) {
  Failure& failure = failures_[resource_of(action)];
  failure.reason = fmt::format("could not {}: {}", summarise(action), outcome.detail);
  failure.next_try = now + failure.backoff.next_delay();
}

std::optional<Hold> RetryBackoff::hold(const ResourceKey& resource, Instant now) const {
  const Failure* failure = find_in(failures_, resource);
  if (!failure || now >= failure->next_try) return std::nullopt;
  return Hold{Drift::State::failing, failure->reason, failure->next_try};
}

const std::string* RetryBackoff::last_failure(const ResourceKey& resource) const {
  const Failure* failure = find_in(failures_, resource);
  return failure ? &failure->reason : nullptr;
}

void RetryBackoff::reset_all_but(const std::set<ResourceKey>& resources) {
  std::erase_if(failures_, [&](const auto& item) { return !resources.contains(item.first); });
}

std::optional<Hold> DeleteDelay::hold(const ResourceChange& change, Duration delay, Instant now) {
  const ResourceKey& resource = change.resource;
  if (change.kind != ChangeKind::remove) {
    reset(resource);
    return std::nullopt;
  }
  const auto* deletion = std::get_if<DeleteTopic>(&change.actions.front());
  const PendingDelete seen{deletion ? deletion->identity : TopicIdentity(), now};
  PendingDelete& pending = pending_.try_emplace(resource, seen).first->second;
  // A re-created topic of the same name gets a delay of its own.
  if (pending.identity != seen.identity) pending = seen;
  const Instant due = pending.since + delay;
  if (now >= due) return std::nullopt;
  return Hold{Drift::State::delete_pending,
              deletion ? deletion->note
                       : fmt::format("it will be {}", type_of(resource.kind).effect_of_removal),
              due};
}

void DeleteDelay::reset_all_but(const std::set<ResourceKey>& resources) {
  std::erase_if(pending_, [&](const auto& item) { return !resources.contains(item.first); });
}

void FlapDetector::corrected(const Action& action, Instant now) {
  std::vector<Correction>& recent = corrections_[resource_of(action)];
  std::erase_if(recent, [&](const Correction& old) { return old.at + flap_window <= now; });
  recent.push_back({now, hash_of_replaced_value(action)});
}

std::optional<Hold> FlapDetector::hold(const ResourceChange& change, Instant now) const {
  for (const Action& action : change.actions) {
    const auto* recent = find_in(corrections_, resource_of(action));
    if (!recent || recent->back().at + flap_window <= now) continue;
    const auto repeats =
        std::ranges::count(*recent, hash_of_replaced_value(action), &Correction::replaced);
    if (repeats < max_corrections_of_one_value && count_of(*recent) < max_corrections) continue;
    return Hold{Drift::State::conflict,
                fmt::format("something else keeps changing it: corrected {} times in {}",
                            recent->size(), exact_duration(flap_window.count())),
                recent->back().at + flap_window};
  }
  return std::nullopt;
}

void FlapDetector::reset_expired(Instant now) {
  std::erase_if(corrections_,
                [&](const auto& item) { return item.second.back().at + flap_window <= now; });
}

}  // namespace topickeeper
