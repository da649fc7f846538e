#include "reconciler/daemon/cluster_cache.h"

#include "base/lookup.h"
#include "cluster/resources/entities.h"

namespace topickeeper {
namespace {

constexpr Duration min_poll_interval(400);
constexpr int poll_interval_factor = 20;  // times as long as the last read took

// Compares what every read returns, whichever resources it asks for.
bool same_cluster_state(const State& a, const State& b) {
  const auto same_broker = [](const auto& x, const auto& y) { return x.first == y.first; };
  return std::ranges::equal(a.brokers, b.brokers, same_broker) &&
         a.write_block.has_value() == b.write_block.has_value() &&
         a.reassignment_requested == b.reassignment_requested;
}

// Makes `cached` agree with `fresh` about one name. Returns whether it had to change.
template <typename T>
bool update_cached(ByName<T>& cached, ByName<T>& fresh, const std::string& name) {
  T* now = find_in(fresh, name);
  if (!now) return cached.erase(name) > 0;
  if (const T* before = find_in(cached, name); before && *before == *now) return false;
  cached[name] = std::move(*now);
  return true;
}

}  // namespace

Instant ClusterCache::next_due() const {
  if (error_) return next_try_;
  if (stale_.everything || !stale_.resources.empty()) return {};
  return watcher_ ? next_resync_ : std::min(next_resync_, next_poll_);
}

ClusterCache::RefreshResult ClusterCache::refresh(Instant now) {
  if (watcher_) {
    ClusterChanges seen = watcher_->take_changes();
    // The watcher has reconnected, so the cluster is back.
    if (seen.everything) next_try_ = now;
    stale_.everything = stale_.everything || seen.everything;
    stale_.brokers = stale_.brokers || seen.brokers;
    stale_.resources.merge(seen.resources);
  }
  if (now < next_try_) return RefreshResult::none;
  const bool all_stale = stale_.everything || !state_;
  const bool resync = all_stale || now >= next_resync_;
  const bool poll = !watcher_ && now >= next_poll_;
  if (!resync && !poll && !stale_.brokers && stale_.resources.empty()) return RefreshResult::none;

  const Result<bool> changed = resync || poll ? read_all(now) : read_stale();
  stale_ = {.everything = !changed};
  next_try_ = now + retries_.delay_after(changed.has_value());
  error_ = changed ? std::nullopt : std::optional(changed.error());
  if (!changed) return RefreshResult::failed;
  all_read_at_ = resync || poll ? std::optional(now) : std::nullopt;
  if (resync) next_resync_ = now + interval_;
  if (*changed || all_stale) return RefreshResult::changed;
  return resync ? RefreshResult::resync_unchanged : RefreshResult::none;
}

Result<void> ClusterCache::with_facts(const RequiredFacts& required, LoadFigures figures,
                                      Inspector& inspector,
                                      const std::function<void(const State&)>& use) {
  std::vector<std::string> uncached;
  for (const auto& [kind, name] : required.resources) {
    if (kind == ResourceKind::topic && !state_->topics.contains(name)) uncached.push_back(name);
  }
  // The topics are moved out and back, since copying them would take longer than planning.
  ByName<TopicState> topics = std::exchange(state_->topics, {});
  State whole = *state_;
  whole.topics = std::move(topics);
  whole.figures = std::move(figures);
  Result<void> used = read_required_facts(reader_, inspector, required, whole).map([&] {
    // Keep the last entries read, so that a pause still holds while the brokers are unreachable.
    if (whole.store_topic_entries) store_topic_entries_ = *whole.store_topic_entries;
    if (!store_topic_entries_.empty()) whole.store_topic_entries = store_topic_entries_;
    use(whole);
  });
  for (const std::string& name : uncached) whole.topics.erase(name);
  state_->topics = std::move(whole.topics);
  return used;
}

Result<State> ClusterCache::check_id(Result<State> read) const {
  if (!read) return read;
  return check_cluster_id(*read, expected_ids_).map([&] { return std::move(*read); });
}

Result<bool> ClusterCache::read_all(Instant now) {
  const Instant began = stopwatch_();
  Result<State> fresh = check_id(reader_.read_cluster());
  if (!fresh) return fail(fresh.error());
  next_poll_ = now + std::max<Clock::duration>(min_poll_interval,
                                               (stopwatch_() - began) * poll_interval_factor);
  const bool same = state_ && same_cluster_state(*state_, *fresh) &&
                    state_->topics == fresh->topics &&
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

Result<bool> ClusterCache::read_stale() {
  // Some moves show only in the reassignment request to the controller. When such a move ends, no
  // watch fires for its topic.
  for (const auto& [name, topic] : state_->topics) {
    if (stale_.brokers && !topic.moving.empty()) invalidate(topic_key(name));
  }
  std::vector<ResourceKey> wanted(stale_.resources.begin(), stale_.resources.end());
  const bool entity_stale = std::erase_if(wanted, [](const ResourceKey& resource) {
                              return is_entity(resource.kind);
                            }) > 0;
  Result<State> fresh = check_id(reader_.read_resources(wanted));
  if (!fresh) return fail(fresh.error());

  bool changed = !same_cluster_state(*state_, *fresh) || (entity_stale && !entities_.empty());
  for (const auto& [kind, name] : wanted) {
    if (kind == ResourceKind::topic)
      changed = update_cached(state_->topics, fresh->topics, name) || changed;
    if (kind == ResourceKind::store_entry)
      changed = update_cached(state_->store_entries, fresh->store_entries, name) || changed;
  }
  state_->brokers = std::move(fresh->brokers);
  state_->write_block = std::move(fresh->write_block);
  state_->reassignment_requested = fresh->reassignment_requested;
  return changed;
}

}  // namespace topickeeper
