#include <algorithm>
#include <map>

#include "base/lookup.h"
#include "cluster/moves.h"
#include "reconciler/reassignment/runner.h"

// The part of ReassignmentRunner that sets and restores throttles.
namespace topickeeper {

void ReassignmentRunner::ThrottleStages::add(Result<ThrottleWrites> writes, const Jobs& jobs) {
  if (!writes) {
    for (ReassignmentJob* job : jobs) {
      job->halted = true;
      job->mark_failed(writes.error().message, AfterFailure::resume);
    }
    return;
  }
  if (writes->store_entry) entries.push_back({std::move(*writes->store_entry), jobs});
  if (writes->config) configs.push_back({std::move(*writes->config), jobs});
  if (writes->removal) removals.push_back({std::move(*writes->removal), jobs});
}

void ReassignmentRunner::ThrottleStages::append_to(std::deque<Stage>& stages) && {
  for (Stage* stage : {&entries, &configs, &removals}) {
    if (!stage->empty()) stages.push_back(std::move(*stage));
  }
}

// Applies this run's rate to moves that an earlier run started. Returns whether there were any.
bool ReassignmentRunner::throttle_resumed(const Jobs& jobs) {
  Stage running;
  for (ReassignmentJob* job : jobs) {
    if (!job->throttled) running.push_back({Reassign{.moves = job->running}, {job}});
  }
  throttle(running);
  return !running.empty();
}

void ReassignmentRunner::throttle(const Stage& starts) {
  Jobs jobs;
  std::map<BrokerId, Jobs> brokers;
  std::vector<ResourceKey> wanted;
  for (const PendingWrite& start : starts) {
    start.jobs.front()->throttled = true;
    std::set<BrokerId> involved;
    for (const Move& move : std::get<Reassign>(start.write).moves) {
      if (move.added().empty()) continue;
      involved.insert(move.from.begin(), move.from.end());
      involved.insert(move.to.begin(), move.to.end());
    }
    if (!involved.empty()) jobs.push_back(start.jobs.front());
    for (const BrokerId id : involved) brokers[id].push_back(jobs.back());
  }
  if (jobs.empty()) return;
  for (const auto& [id, dependents] : brokers) {
    wanted.insert(wanted.end(), {broker_key(id), throttle_entry_key(broker_key(id))});
  }
  const Result<State> fresh = read(jobs, wanted);
  ThrottleStages stages;
  if (!fresh) return stages.add(fail(fresh.error()), jobs);

  const auto& [rate, shared] = options_.throttle;
  for (ReassignmentJob* job : jobs) {
    const std::string& topic = job->action.topic;
    stages.add(rate == 0 ? restore_throttles(topic_key(topic), *fresh).map(writes_to_restore)
                         : throttle_topic(topic, job->action.moves, *fresh),
               {job});
  }
  for (const auto& [id, dependents] : brokers) {
    if (rate == 0 || !fresh->brokers.contains(id)) continue;
    throttled_brokers_.insert(id);
    const auto existing = shared.contains(id) ? ExistingRate::keep : ExistingRate::replace;
    stages.add(throttle_broker(id, rate, existing, *fresh), dependents);
  }
  std::move(stages).append_to(stages_);
}

// Also sets `brokers` to those whose rates can be restored. All moves share the brokers' rates, so
// there are none while this run has another job, or while any MoveEntry has a running move.
Result<State> ReassignmentRunner::read_throttles_to_restore(const Jobs& jobs,
                                                            std::vector<ResourceKey>& brokers) {
  if (jobs.size() < jobs_.size()) return read(jobs);
  std::vector<ResourceKey> wanted = {store_entry_key(std::string(move_entries)),
                                     store_entry_key(std::string(throttle_entries))};
  const Result<State> stored = backend_.reader->read_resources(wanted);
  if (!stored) return fail(stored.error());
  const auto moves = entries_in(stored->store_entries, move_entries);
  for (const auto& [topic, data] : moves) wanted.push_back(topic_key(topic));
  for (const ResourceKey& resource : throttled_resources(*stored)) {
    if (resource.kind == ResourceKind::broker) brokers.push_back(resource);
  }
  wanted.insert(wanted.end(), brokers.begin(), brokers.end());
  Result<State> fresh = read(jobs, wanted);
  if (!fresh) return fresh;
  for (const auto& [topic, data] : moves) {
    const TopicState* live = find_in(fresh->topics, topic);
    const auto entry = decode_move_entry(data);
    if (!live || !entry) continue;
    const auto runs = [&](const Move& move) { return stage_of(move, *live) == MoveStage::running; };
    if (std::ranges::any_of(entry->moves, runs)) brokers.clear();
  }
  return fresh;
}

void ReassignmentRunner::restore_broker_rates(const std::vector<ResourceKey>& brokers,
                                              const Jobs& jobs, const State& fresh,
                                              ThrottleStages& stages) {
  for (const ResourceKey& broker : brokers) {
    if (const auto writes = restore_throttles(broker, fresh)) {
      stages.add(writes_to_restore(*writes), jobs);
    } else if (std::ranges::any_of(throttled_brokers_,
                                   [&](BrokerId id) { return broker_key(id) == broker; })) {
      // Its ThrottleEntry stays for a later run. The other brokers are still restored.
      jobs.back()->mark_failed(writes.error().message, AfterFailure::discard);
    }
  }
}

}  // namespace topickeeper
