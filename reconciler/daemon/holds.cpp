#include "reconciler/daemon/holds.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/units.h"
#include "planner/resources/resource_type.h"

namespace topickeeper {
namespace {

constexpr Duration conflict_window = std::chrono::minutes(10);
constexpr int most_corrections_of_one_value = 4;
constexpr int most_corrections = 40;  // of a rival whose value keeps changing

size_t hash_of_what_it_undoes(const Action& action) {
  std::string text = summarise(action);
  if (const auto* alter = std::get_if<AlterConfig>(&action)) {
    for (const ConfigChange& change : alter->changes) text += "\n" + change.from.value_or("");
  }
  return std::hash<std::string>()(text);
}

}  // namespace

void Restraint::revise(const Revision* before, const Revision& after) {
  const auto start_afresh = [&](const ResourceKey& resource) {
    revised_.insert(resource);
    failing_.erase(resource);
    corrections_.erase(resource);
  };
  const bool same_settings = before && before->settings.drain == after.settings.drain &&
                             before->settings.ignore_configs == after.settings.ignore_configs;
  after.desired.for_each([&](const auto& spec) {
    const ResourceKey resource = key_of(spec);
    if (!same_settings || !same_desired_state(before->desired, after.desired, resource))
      start_afresh(resource);
    // A revert cancels the wait, even if no plan was made in between.
    const bool reverted = !before || before->desired.presence_of(resource) != spec.presence;
    if (spec.presence != Presence::absent && reverted) doomed_.erase(resource);
  });
}

std::optional<Restraint::Hold> Restraint::conflict(const Action& action, Instant now) {
  const auto* made = find_in(corrections_, resource_of(action));
  if (!made || made->back().at + conflict_window <= now) return std::nullopt;
  const auto alike = std::ranges::count(*made, hash_of_what_it_undoes(action), &Correction::undone);
  if (alike < most_corrections_of_one_value && count_of(*made) < most_corrections)
    return std::nullopt;
  return Hold{Drift::State::conflict,
              fmt::format("something else keeps changing it: corrected {} times in {}",
                          made->size(), exact_duration(conflict_window.count())),
              made->back().at + conflict_window};
}

std::optional<Restraint::Hold> Restraint::hold(const ResourceChange& change, Duration delete_after,
                                               Instant now) {
  const ResourceKey& resource = change.resource;
  if (const Failing* failing = find_in(failing_, resource); failing && now < failing->next_try) {
    return Hold{Drift::State::failing, failing->reason, failing->next_try};
  }
  if (change.kind == ChangeKind::remove) {
    const auto* deletion = std::get_if<DeleteTopic>(&change.actions.front());
    const TopicIdentity identity = deletion ? deletion->identity : TopicIdentity();
    Doomed& doomed = doomed_.try_emplace(resource, Doomed{identity, now}).first->second;
    if (doomed.identity != identity) doomed = {identity, now};
    if (now < doomed.since + delete_after) {
      return Hold{Drift::State::delete_pending,
                  deletion ? deletion->note
                           : fmt::format("it will be {}", type_of(resource.kind).effect_of_removal),
                  doomed.since + delete_after};
    }
  } else {
    doomed_.erase(resource);
  }
  for (const Action& action : change.actions) {
    if (auto held = conflict(action, now)) return held;
  }
  return std::nullopt;
}

void Restraint::ended(const Action& action, const Outcome& outcome, Instant now) {
  const ResourceKey resource = resource_of(action);
  if (outcome.kind == Outcome::Kind::failed) {
    Failing& failing = failing_[resource];
    failing.reason = fmt::format("could not {}: {}", summarise(action), outcome.detail);
    failing.next_try = now + failing.backoff.next_delay();
  }
  if (!outcome.succeeded()) return;
  // A change from git is counted too, or a cluster that never keeps it would be written for ever.
  std::vector<Correction>& made = corrections_[resource];
  std::erase_if(made, [&](const Correction& old) { return old.at + conflict_window <= now; });
  made.push_back({now, hash_of_what_it_undoes(action)});
}

void Restraint::only_these_differ(const std::set<ResourceKey>& resources, Instant now) {
  const auto settled = [&](const auto& entry) { return !resources.contains(entry.first); };
  std::erase_if(revised_,
                [&](const ResourceKey& resource) { return !resources.contains(resource); });
  std::erase_if(failing_, settled);
  std::erase_if(doomed_, settled);
  std::erase_if(corrections_,
                [&](const auto& entry) { return entry.second.back().at + conflict_window <= now; });
}

const std::string* Restraint::failure_of(const ResourceKey& resource) const {
  const Failing* failing = find_in(failing_, resource);
  return failing ? &failing->reason : nullptr;
}

}  // namespace topickeeper
