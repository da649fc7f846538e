#include "reconciler/daemon/cluster_cache.h"

#include <algorithm>

#include "base/lookup.h"
#include "cluster/resources/entities.h"

namespace topickeeper {
namespace {

constexpr Duration shortest_poll(400);
constexpr int idle_per_poll = 20;  // times as long as the read took

bool same_overview(const State& a, const State& b) {
  const auto same_broker = [](const auto& x, const auto& y) { return x.first == y.first; };
  return std::ranges::equal(a.brokers, b.brokers, same_broker) &&
         a.write_block.has_value() == b.write_block.has_value() &&
         a.reassignment_requested == b.reassignment_requested;
}

// Makes `cached` agree with `fresh` about one name. Returns whether it had to change.
template <typename T>
bool adopt(ByName<T>& cached, ByName<T>& fresh, const std::string& name) {
  T* now = find_in(fresh, name);
  if (!now) return cached.erase(name) > 0;
  if (const T* before = find_in(cached, name); before && *before == *now) return false;
  cached[name] = std::move(*now);
  return true;
}

}  // namespace

Instant ClusterCache::next_due() const {
  if (!problem_.empty()) return next_try_;
  if (doubts_.everything || !doubts_.resources.empty()) return {};
  return watcher_ ? next_resync_ : std::min(next_resync_, next_poll_);
}

ClusterCache::RefreshResult ClusterCache::refresh(Instant now) {
  if (watcher_) {
    ClusterChanges seen = watcher_->take_changes();
    // The watcher has reconnected, so the cluster is back.
    if (seen.everything) next_try_ = now;
    doubts_.everything = doubts_.everything || seen.everything;
    doubts_.brokers = doubts_.brokers || seen.brokers;
    doubts_.resources.merge(seen.resources);
  }
  if (now < next_try_) return RefreshResult::none;
  const bool doubted = doubts_.everything || !state_;
  const bool resync = doubted || now >= next_resync_;
  const bool poll = !watcher_ && now >= next_poll_;
  if (!resync && !poll && !doubts_.brokers && doubts_.resources.empty()) return RefreshResult::none;

  const Result<bool> changed = resync || poll ? read_everything(now) : read_doubted();
  doubts_ = {.everything = !changed};
  next_try_ = now + retries_.delay_after(changed.has_value());
  problem_ = changed ? "" : changed.error().message;
  if (!changed) return RefreshResult::failed;
  if (resync) next_resync_ = now + interval_;
  if (*changed || doubted) return RefreshResult::some;
  return resync ? RefreshResult::unchanged : RefreshResult::none;
}

Result<void> ClusterCache::with(const RequiredFacts& needs, Inspector& inspector,
                                const std::function<Result<void>(const State&)>& use) {
  std::vector<std::string> unlisted;
  for (const auto& [kind, name] : needs.resources) {
    if (kind == ResourceKind::topic && !state_->topics.contains(name)) unlisted.push_back(name);
  }
  // The topics are lent, since copying them would take longer than planning.
  ByName<TopicState> topics = std::exchange(state_->topics, {});
  State whole = *state_;
  whole.topics = std::move(topics);
  Result<void> used = read_required_facts(reader_, inspector, needs, whole).and_then([&] {
    // A pause must not lapse because the brokers are out of reach for a moment.
    if (whole.store_topic_entries) store_topic_entries_ = *whole.store_topic_entries;
    if (!store_topic_entries_.empty()) whole.store_topic_entries = store_topic_entries_;
    return use(whole);
  });
  for (const std::string& name : unlisted) whole.topics.erase(name);
  state_->topics = std::move(whole.topics);
  return used;
}

Result<State> ClusterCache::pinned(Result<State> read) const {
  if (!read) return read;
  return check_cluster_id(*read, pinned_ids_).map([&] { return std::move(*read); });
}

Result<bool> ClusterCache::read_everything(Instant now) {
  const Instant began = stopwatch_();
  Result<State> fresh = pinned(reader_.read_cluster());
  if (!fresh) return fail(fresh.error());
  next_poll_ =
      now + std::max<Clock::duration>(shortest_poll, (stopwatch_() - began) * idle_per_poll);
  const bool same = state_ && same_overview(*state_, *fresh) && state_->topics == fresh->topics &&
                    state_->store_entries == fresh->store_entries;
  state_ = std::move(*fresh);
  return (!watcher_ && entities_changed()) || !same;
}

bool ClusterCache::entities_changed() {
  if (entities_.empty()) return false;
  State read = reader_.read_resources(entities_).value_or(State());
  std::map<ResourceKey, ConfigMap> polled;
  for (auto& [resource, config] : read.configs) {
    if (config) polled.emplace(resource, std::move(*config));
  }
  return polled != std::exchange(polled_entities_, polled);
}

Result<bool> ClusterCache::read_doubted() {
  // A move that only the request to the controller shows ends without a word about its topic.
  for (const auto& [name, topic] : state_->topics) {
    if (doubts_.brokers && !topic.moving.empty()) invalidate(topic_key(name));
  }
  std::vector<ResourceKey> wanted(doubts_.resources.begin(), doubts_.resources.end());
  const bool entity_doubted = std::erase_if(wanted, [](const ResourceKey& resource) {
                                return is_entity(resource.kind);
                              }) > 0;
  Result<State> fresh = pinned(reader_.read_resources(wanted));
  if (!fresh) return fail(fresh.error());

  bool changed = !same_overview(*state_, *fresh) || (entity_doubted && !entities_.empty());
  for (const auto& [kind, name] : wanted) {
    if (kind == ResourceKind::topic)
      changed = adopt(state_->topics, fresh->topics, name) || changed;
    if (kind == ResourceKind::store_entry)
      changed = adopt(state_->store_entries, fresh->store_entries, name) || changed;
  }
  state_->brokers = std::move(fresh->brokers);
  state_->write_block = std::move(fresh->write_block);
  state_->reassignment_requested = fresh->reassignment_requested;
  return changed;
}

}  // namespace topickeeper
