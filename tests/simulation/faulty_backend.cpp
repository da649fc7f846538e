#include "tests/simulation/faulty_backend.h"

#include "cluster/expectation.h"
#include "cluster/store/entries.h"
#include "tests/simulation/invariants.h"
#include "tests/simulation/scenario.h"

namespace topickeeper::testing {
namespace {

WriteOutcome try_again(std::string why) { return {WriteOutcome::Kind::retry, std::move(why)}; }

// Moves are listed by the controller, which never lags, and the reader waits out a broker that
// still shows one that has ended.
TopicState with_present_moves(TopicState old, const TopicState* present) {
  if (!present || present->identity != old.identity) {
    old.moving.clear();
    old.adding.clear();
    return old;
  }
  const std::map<int, Replicas> moved = std::exchange(old.moving, {});
  old.adding.clear();
  for (int partition = 0; partition < count_of(old.assignment); ++partition) {
    const bool moves = present->moving.contains(partition);
    if (moves || moved.contains(partition))
      old.assignment[partition] = present->assignment[partition];
    if (!moves) continue;
    old.moving[partition] = present->moving.at(partition);
    old.adding[partition] = present->adding.at(partition);
  }
  return old;
}

}  // namespace

void Link::lose_session() {
  reconnects_ = world_.now + round_length * world_.rng.between(1, 16);
  missed_changes_ = true;
}

bool Link::let_others_act(int odds, const ResourceKey& about) {
  const int64_t before = world_.moment;
  if (world_.strikes(Fault::rival_admin, odds)) rival_acts(world_, about);
  if (world_.strikes(Fault::changed_default, 4 * odds)) rival_changes_default(world_);
  if (world_.strikes(Fault::producer, 2 * odds)) client_acts(world_, about);
  return world_.moment != before;
}

bool Link::read_fails() {
  let_others_act(150);
  return !is_connected() || world_.strikes(Fault::failed_read, 40);
}

void Link::turn_back(const ResourceKey& resource, Instant time, State& state) {
  if (time == world_.now || resource.kind == ResourceKind::store_entry) return;
  const Version& old = world_.history.at(resource, time);
  if (&old == &world_.history.at(resource, world_.now)) return;
  const TopicState* present = find_in(world_.cluster.state.topics, resource.name);
  const bool gone = old.state && (!present || present->identity != old.state->identity);
  if (gone && old.state->assignment != old.state->target_assignment()) return;
  ++world_.tally.faults[name_of(Fault::stale_read)];
  world_.trace("process {} reads an old {} {}", author_.id, to_string(resource.kind),
               resource.name);
  if (resource.kind != ResourceKind::topic) {
    if (state.configs.at(resource)) state.configs.at(resource) = old.state->config;
  } else if (old.state) {
    state.topics[resource.name] = with_present_moves(*old.state, present);
  } else {
    state.topics.erase(resource.name);
  }
}

State Link::look_at(std::span<const ResourceKey> resources) {
  State state = *world_.cluster.read_resources(resources);
  for (const ResourceKey& resource : resources) {
    if (resource.kind == ResourceKind::topic) turn_back(resource, world_.agreed, state);
  }
  for (const auto& [resource, config] : state.configs) {
    if (!resource.name.empty()) turn_back(resource, world_.agreed, state);
  }
  return state;
}

Result<State> Link::read_cluster() {
  if (read_fails()) return fail("no answer");
  Result<State> state = world_.cluster.read_cluster();
  // One broker answers, and it may be ahead of the others.
  const Instant time = world_.rng.one_in(2) ? world_.now : world_.agreed;
  for (const auto& [resource, versions] : world_.history.versions()) {
    if (resource.kind == ResourceKind::topic) turn_back(resource, time, *state);
  }
  return state;
}

Result<State> Link::read_resources(std::span<const ResourceKey> resources) {
  if (read_fails()) return fail("no answer");
  return look_at(resources);
}

Result<void> Link::read_health(std::span<const std::string> names, State& state) {
  if (read_fails()) return fail("no answer");
  Result<void> read = world_.cluster.read_health(names, state);
  // Brokers that still show a deleted topic know nothing of its namesake.
  for (auto& [name, health] : state.health) {
    const TopicState* present = find_in(world_.cluster.state.topics, name);
    if (present && present->identity != state.topics.at(name).identity)
      health = TopicHealth(health.size());
  }
  return read;
}

void Link::read_usage(std::span<const std::string> names, State& state) {
  if (!read_fails()) return world_.cluster.read_usage(names, state);
  for (const std::string& name : names) state.usage[name] = {.why_unknown = "no answer"};
}

void Link::read_sizes(std::span<const std::string> names, State& state) {
  world_.cluster.read_sizes(names, state);
}

void Link::read_defaults(State& state) {
  if (!read_fails()) return world_.cluster.read_defaults(state);
  author_.lacked_defaults = true;
}

void Link::pass_crash_point(Fault fault) {
  if (world_.schedule.crash_point == world_.crash_points_passed++) {
    ++world_.tally.situations["crash in a sweep"];
    world_.count(fault);
    throw Crash();
  }
  if (world_.strikes(fault, 50)) throw Crash();
}

WriteOutcome Link::send(const Write& write, bool reassignment_requested) {
  FakeCluster& cluster = world_.cluster;
  const ResourceKey resource = resource_of(write);
  const bool deposed = elected && world_.leader != author_.id;
  if (deposed && !world_.is_admin()) {
    ++world_.tally.situations["fenced write"];
    return try_again("this replica no longer leads");
  }
  if (!is_connected() || world_.strikes(Fault::lost_request, 15)) return try_again("no answer");
  if (!cluster.controller_works && world_.rng.one_in(2))
    return try_again("the controller has changed");

  const bool raced = let_others_act(30, resource);
  State fresh = look_at(resources_to_check({&write, 1}));
  if (!raced) fresh.reassignment_requested = reassignment_requested;
  if (auto objection = cluster.objection(write, fresh)) return *objection;
  if (world_.is_admin() && let_others_act(30, resource))
    ++world_.tally.situations["rival between check and write"];
  if (auto refusal = cluster.refusal(write)) return *refusal;

  pass_crash_point(Fault::crash_before_write);
  judge_write(world_, author_, write);
  world_.store(write, world_.schedule.traced ? fmt::format("process {}", author_.id) : "");
  if (deposed) ++world_.tally.situations["write by a deposed leader"];
  if (std::holds_alternative<ElectLeaders>(write)) ++world_.tally.situations["election"];
  pass_crash_point(Fault::crash_after_write);
  if (resource.name.starts_with(throttle_entries) && world_.suffers(Fault::two_leaders, 3))
    world_.freezing = true;
  return world_.strikes(Fault::lost_reply, 15) ? try_again("no answer") : WriteOutcome();
}

std::vector<WriteOutcome> Link::write(std::span<const Write> writes) {
  // The moves of one batch share one request.
  const bool requested = world_.cluster.state.reassignment_requested;
  std::vector<WriteOutcome> outcomes;
  for (const Write& write : writes) {
    const WriteOutcome& outcome = outcomes.emplace_back(send(write, requested));
    if (world_.schedule.traced && outcome.kind != WriteOutcome::Kind::accepted)
      world_.trace("process {} tried to {}: {}", author_.id, describe(write), outcome.reason);
  }
  return outcomes;
}

ClusterChanges Link::take_changes() {
  if (!is_connected()) return {};
  const State& state = world_.cluster.state;
  const std::pair overview(state.brokers.size(), state.reassignment_requested);
  const std::vector<ResourceKey>& log = world_.history.changes();
  const auto unseen = std::span(log).subspan(std::exchange(changes_taken_, log.size()));
  return {.everything = std::exchange(missed_changes_, false),
          .brokers = std::exchange(overview_taken_, overview) != overview,
          .resources = {unseen.begin(), unseen.end()}};
}

}  // namespace topickeeper::testing
