#include "reconciler/daemon/cluster_cache.h"

#include <algorithm>

#include "base/lookup.h"
#include "cluster/resources/entities.h"

namespace topickeeper {
namespace {

constexpr Duration min_poll_interval(400);
constexpr int poll_interval_factor = 20;  // times as long as a read takes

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

bool same_assignment(const std::string& name, const State& a, const State& b) {
  const TopicState* in_a = find_in(a.topics, name);
  const TopicState* in_b = find_in(b.topics, name);
  return in_a && in_b ? in_a->assignment == in_b->assignment && in_a->moving == in_b->moving
                      : in_a == in_b;
}

// Calls `visit` with each key that only one of the maps has, or that has different values.
template <typename Map>
void for_each_difference(const Map& before, const Map& after, const auto& visit) {
  auto old = before.begin();
  for (const auto& [key, value] : after) {
    for (; old != before.end() && old->first < key; ++old) visit(old->first);
    const bool existed = old != before.end() && old->first == key;
    if (!existed || old->second != value) visit(key);
    if (existed) ++old;
  }
  for (; old != before.end(); ++old) visit(old->first);
}

// The parts of a state that grow with the cluster.
void swap_topics_and_entries(State& a, State& b) {
  a.topics.swap(b.topics);
  a.store_entries.swap(b.store_entries);
}

}  // namespace

Instant ClusterCache::next_due() const {
  if (error_) return next_try_;
  if (stale_.everything || !stale_.resources.empty()) return {};
  return watcher_ ? next_resync_ : std::min(next_resync_, next_poll_);
}

ClusterCache::RefreshResult ClusterCache::refresh(Instant now, Changes& changes) {
  if (watcher_) {
    ClusterChanges seen = watcher_->take_changes();
    // The watcher has reconnected, so the cluster is back.
    if (seen.everything) next_try_ = now;
    stale_.everything = stale_.everything || seen.everything;
    stale_.brokers = stale_.brokers || seen.brokers;
    stale_.resources.merge(seen.resources);
  }
  if (now < next_try_) return RefreshResult::current;
  const bool all_stale = stale_.everything || !state_;
  const bool resync = all_stale || now >= next_resync_;
  const bool poll = !watcher_ && now >= next_poll_;
  if (!resync && !poll && !stale_.brokers && stale_.resources.empty())
    return RefreshResult::current;

  const Result<void> read = resync || poll ? read_all(now, changes) : read_stale(changes);
  for (const ResourceKey& resource : stale_.resources) {
    if (is_entity(resource.kind) && !entities_.empty())
      changes.resources.insert(all_of_kind(resource.kind));
  }
  stale_ = {.everything = !read};
  next_try_ = now + retries_.delay_after(read.has_value());
  error_ = read ? std::nullopt : std::optional(read.error());
  if (!read) return RefreshResult::failed;
  all_read_at_ = resync || poll ? std::optional(now) : std::nullopt;
  if (resync) next_resync_ = now + interval_;
  if (all_stale) changes.everything = true;
  return resync ? RefreshResult::resynced : RefreshResult::current;
}

Result<void> ClusterCache::with_facts(const RequiredFacts& required, LoadFigures figures,
                                      Inspector& inspector,
                                      const std::function<void(const State&)>& use) {
  std::vector<std::string> uncached;
  for (const auto& [kind, name] : required.resources) {
    if (kind == ResourceKind::topic && !state_->topics.contains(name)) uncached.push_back(name);
  }
  // These are moved out and back, since copying them would take longer than planning.
  State large;
  swap_topics_and_entries(large, *state_);
  State whole = *state_;
  swap_topics_and_entries(large, whole);
  whole.figures = std::move(figures);
  Result<void> used = read_required_facts(reader_, inspector, required, whole).map([&] {
    // Keep the last entries read, so that a pause still holds while the brokers are unreachable.
    if (whole.store_topic_entries) store_topic_entries_ = *whole.store_topic_entries;
    if (!store_topic_entries_.empty()) whole.store_topic_entries = store_topic_entries_;
    use(whole);
  });
  for (const std::string& name : uncached) whole.topics.erase(name);
  swap_topics_and_entries(whole, *state_);
  return used;
}

Result<State> ClusterCache::check_id(Result<State> read) const {
  if (!read) return read;
  return check_cluster_id(*read, expected_ids_).map([&] { return std::move(*read); });
}

Result<void> ClusterCache::read_all(Instant now, Changes& changes) {
  const Instant began = stopwatch_();
  Result<State> fresh = check_id(reader_.read_cluster());
  if (!fresh) return fail(fresh.error());
  std::ranges::rotate(read_times_, read_times_.begin() + 1);
  read_times_.back() = stopwatch_() - began;
  // The quickest one counts, since the others may have waited for a broker that hung.
  next_poll_ = now + std::max<Clock::duration>(
                         min_poll_interval, std::ranges::min(read_times_) * poll_interval_factor);
  if (state_ && same_cluster_state(*state_, *fresh)) {
    for_each_difference(state_->topics, fresh->topics, [&](const std::string& name) {
      changes.resources.insert(topic_key(name));
      if (!same_assignment(name, *state_, *fresh)) changes.assignments = true;
    });
    for_each_difference(state_->store_entries, fresh->store_entries, [&](const std::string& name) {
      changes.resources.insert(store_entry_key(name));
    });
  } else {
    changes.everything = true;
  }
  state_ = std::move(*fresh);
  if (!watcher_ && !entities_.empty()) poll_entities(changes);
  return {};
}

void ClusterCache::poll_entities(Changes& changes) {
  State read = reader_.read_resources(entities_).value_or(State());
  std::map<ResourceKey, ConfigMap> polled;
  for (auto& [resource, config] : read.configs) {
    if (config) polled.emplace(resource, std::move(*config));
  }
  for_each_difference(polled_entities_, polled, [&](const ResourceKey& resource) {
    changes.resources.insert(all_of_kind(resource.kind));
  });
  polled_entities_ = std::move(polled);
}

Result<void> ClusterCache::read_stale(Changes& changes) {
  // Some moves show only in the reassignment request to the controller. When such a move ends, no
  // watch fires for its topic.
  if (stale_.brokers) {
    for (const auto& [name, topic] : state_->topics) {
      if (!topic.moving.empty()) invalidate(topic_key(name));
    }
  }
  std::vector<ResourceKey> wanted(stale_.resources.begin(), stale_.resources.end());
  std::erase_if(wanted, [](const ResourceKey& resource) { return is_entity(resource.kind); });
  Result<State> fresh = check_id(reader_.read_resources(wanted));
  if (!fresh) return fail(fresh.error());

  if (!same_cluster_state(*state_, *fresh)) changes.everything = true;
  for (const ResourceKey& resource : wanted) {
    const bool is_topic = resource.kind == ResourceKind::topic;
    if (is_topic && !same_assignment(resource.name, *state_, *fresh)) changes.assignments = true;
    if (is_topic ? update_cached(state_->topics, fresh->topics, resource.name)
                 : update_cached(state_->store_entries, fresh->store_entries, resource.name))
      changes.resources.insert(resource);
  }
  state_->brokers = std::move(fresh->brokers);
  state_->write_block = std::move(fresh->write_block);
  state_->reassignment_requested = fresh->reassignment_requested;
  return {};
}

}  // namespace topickeeper
