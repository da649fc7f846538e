#include "tests/simulation/faulty_backend.h"

#include "cluster/expectation.h"
#include "cluster/store/entries.h"
#include "tests/simulation/invariants.h"
#include "tests/simulation/scenario.h"

namespace topickeeper::testing {
namespace {

WriteOutcome try_again(std::string why) { return {WriteOutcome::Kind::retry, std::move(why)}; }

// A stale read still shows the current moves. The controller lists them without lag, and the real
// reader waits for any broker that still shows a finished one.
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

void FaultyBackend::lose_session() {
  reconnects_ = sim_.now + round_length * sim_.rng.between(1, 16);
  missed_changes_ = true;
}

bool FaultyBackend::maybe_run_others(int odds, const ResourceKey& about) {
  const int64_t before = sim_.sequence;
  if (sim_.maybe_inject(Fault::concurrent_writer, odds)) write_concurrently(sim_, about);
  if (sim_.maybe_inject(Fault::changed_default, 4 * odds)) change_default_concurrently(sim_);
  if (sim_.maybe_inject(Fault::producer, 2 * odds)) run_client(sim_, about);
  return sim_.sequence != before;
}

bool FaultyBackend::read_fails() {
  maybe_run_others(150);
  return !is_connected() || sim_.maybe_inject(Fault::failed_read, 40);
}

void FaultyBackend::make_stale(const ResourceKey& resource, Instant time, State& state) {
  if (time == sim_.now || resource.kind == ResourceKind::store_entry) return;
  const ResourceVersion& old = sim_.history.at(resource, time);
  if (&old == &sim_.history.at(resource, sim_.now)) return;
  const TopicState* present = find_in(sim_.cluster.state.topics, resource.name);
  const bool gone = old.state && (!present || present->identity != old.state->identity);
  if (gone && old.state->assignment != old.state->target_assignment()) return;
  ++sim_.coverage.faults[name_of(Fault::stale_read)];
  sim_.trace("process {} reads an old {} {}", process_.id, to_string(resource.kind), resource.name);
  if (resource.kind != ResourceKind::topic) {
    if (state.configs.at(resource)) state.configs.at(resource) = old.state->config;
  } else if (old.state) {
    state.topics[resource.name] = with_present_moves(*old.state, present);
  } else {
    state.topics.erase(resource.name);
  }
}

State FaultyBackend::read_with_lag(std::span<const ResourceKey> resources) {
  State state = *sim_.cluster.read_resources(resources);
  for (const ResourceKey& resource : resources) {
    if (resource.kind == ResourceKind::topic) make_stale(resource, sim_.propagated_until, state);
  }
  for (const auto& [resource, config] : state.configs) {
    if (!resource.name.empty()) make_stale(resource, sim_.propagated_until, state);
  }
  return state;
}

Result<State> FaultyBackend::read_cluster() {
  if (read_fails()) return fail("no answer");
  Result<State> state = sim_.cluster.read_cluster();
  // One broker answers, and it may be ahead of the others.
  const Instant time = sim_.rng.one_in(2) ? sim_.now : sim_.propagated_until;
  for (const auto& [resource, versions] : sim_.history.versions()) {
    if (resource.kind == ResourceKind::topic) make_stale(resource, time, *state);
  }
  return state;
}

Result<State> FaultyBackend::read_resources(std::span<const ResourceKey> resources) {
  if (read_fails()) return fail("no answer");
  return read_with_lag(resources);
}

Result<void> FaultyBackend::read_health(std::span<const std::string> names, State& state) {
  if (read_fails()) return fail("no answer");
  Result<void> read = sim_.cluster.read_health(names, state);
  // A broker that still shows a deleted topic knows nothing of a re-created one of the same name.
  for (auto& [name, health] : state.health) {
    const TopicState* present = find_in(sim_.cluster.state.topics, name);
    if (present && present->identity != state.topics.at(name).identity)
      health = TopicHealth(health.size());
  }
  return read;
}

void FaultyBackend::read_usage(std::span<const std::string> names, State& state) {
  if (!read_fails()) return sim_.cluster.read_usage(names, state);
  for (const std::string& name : names) state.usage[name] = {.why_unknown = "no answer"};
}

void FaultyBackend::read_sizes(std::span<const std::string> names, State& state) {
  sim_.cluster.read_sizes(names, state);
}

void FaultyBackend::read_defaults(const std::set<BrokerId>& down, State& state) {
  if (!read_fails()) return sim_.cluster.read_defaults(down, state);
  process_.lacked_defaults = true;
}

void FaultyBackend::pass_crash_point(Fault fault) {
  if (sim_.schedule.crash_point == sim_.crash_points_passed++) {
    ++sim_.coverage.situations["crash in a sweep"];
    sim_.count_fault(fault);
    throw Crash();
  }
  if (sim_.maybe_inject(fault, 50)) throw Crash();
}

WriteOutcome FaultyBackend::send(const Write& write, bool reassignment_requested) {
  FakeCluster& cluster = sim_.cluster;
  const ResourceKey resource = resource_of(write);
  const bool deposed = elected && sim_.leaders[process_.revision->settings.owner] != process_.id;
  if (deposed && !sim_.is_admin()) {
    ++sim_.coverage.situations["fenced write"];
    return try_again("this replica no longer leads");
  }
  if (!is_connected() || sim_.maybe_inject(Fault::lost_request, 15)) return try_again("no answer");
  if (!cluster.controller_works && sim_.rng.one_in(2))
    return try_again("the controller has changed");

  const bool raced = maybe_run_others(30, resource);
  State fresh = read_with_lag(resources_to_check({&write, 1}));
  if (!raced) fresh.reassignment_requested = reassignment_requested;
  if (auto outcome = cluster.check_in_backend(write, fresh)) return *outcome;
  if (sim_.is_admin() && maybe_run_others(30, resource))
    ++sim_.coverage.situations["rival between check and write"];
  if (auto outcome = cluster.check_in_kafka(write)) return *outcome;

  pass_crash_point(Fault::crash_before_write);
  check_write(sim_, process_, write);
  sim_.store(write, sim_.schedule.traced ? fmt::format("process {}", process_.id) : "");
  // To the first owner, what the others do to replicas is a concurrent change.
  const bool is_first_owners =
      process_.command <= Command::run && process_.revision->settings.owner == our_owner;
  if (!is_first_owners &&
      (resource.kind == ResourceKind::topic || resource.name.starts_with(move_entries)))
    sim_.last_foreign_change = sim_.now;
  if (deposed) ++sim_.coverage.situations["write by a deposed leader"];
  if (std::holds_alternative<ElectLeaders>(write)) ++sim_.coverage.situations["election"];
  pass_crash_point(Fault::crash_after_write);
  if (resource.name.starts_with(throttle_entries) && sim_.should_inject(Fault::two_leaders, 3))
    sim_.freezing = true;
  return sim_.maybe_inject(Fault::lost_reply, 15) ? try_again("no answer") : WriteOutcome();
}

std::vector<WriteOutcome> FaultyBackend::write(std::span<const Write> writes) {
  // The moves of one batch share one request.
  const bool requested = sim_.cluster.state.reassignment_requested;
  std::vector<WriteOutcome> outcomes;
  for (const Write& write : writes) {
    const WriteOutcome& outcome = outcomes.emplace_back(send(write, requested));
    if (sim_.schedule.traced && outcome.kind != WriteOutcome::Kind::accepted)
      sim_.trace("process {} tried to {}: {}", process_.id, describe(write), outcome.reason);
  }
  return outcomes;
}

ClusterChanges FaultyBackend::take_changes() {
  if (!is_connected()) return {};
  const State& state = sim_.cluster.state;
  const std::pair overview(state.brokers.size(), state.reassignment_requested);
  const std::vector<ResourceKey>& log = sim_.history.changes();
  const auto unseen = std::span(log).subspan(std::exchange(changes_taken_, log.size()));
  return {.everything = std::exchange(missed_changes_, false),
          .brokers = std::exchange(overview_taken_, overview) != overview,
          .resources = {unseen.begin(), unseen.end()}};
}

}  // namespace topickeeper::testing
