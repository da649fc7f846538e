#include "kafka/admin/read/reassignment_tracker.h"

#include <algorithm>

#include "base/lookup.h"

namespace topickeeper::kafka {
namespace {

// After this long, a combined replica list is accepted as real. Someone may have assigned it.
constexpr Duration max_metadata_lag = std::chrono::seconds(3);

}  // namespace

Result<void> ReassignmentTracker::refresh(Client& client) {
  using Request = wire::ListPartitionReassignments;
  in_progress_.clear();
  if (client.supports(client.controller(), Request::api)) {
    auto reply = client.send(client.controller(), Request{client.broker_timeout_ms()});
    if (!reply) return fail(reply.error());
    const wire::Status& status = reply->status;
    if (!status.ok() && !status.is_unauthorized() &&
        status.code != wire::code::unsupported_version) {
      return fail(with_context("cannot list reassignments", status.error()));
    }
    for (auto& [name, partitions] : reply->results) in_progress_[name] = std::move(partitions);
  }

  // A tracked move counts as finished unless the controller still lists it.
  const Instant now = Clock::now();
  for (auto& [partition, tracked] : tracked_) {
    if (!tracked.finished_at) tracked.finished_at = now;
  }
  for (const auto& [topic, partitions] : in_progress_) {
    for (const auto& move : partitions) {
      if (!move.removing.empty()) track_move(topic, move.index, move.replicas);
      if (TrackedMove* tracked = find_in(tracked_, std::pair(topic, move.index)))
        tracked->finished_at.reset();
    }
  }
  std::erase_if(tracked_, [&](const auto& entry) {
    return entry.second.finished_at && now - *entry.second.finished_at > max_metadata_lag;
  });
  return {};
}

void ReassignmentTracker::track_move(const std::string& topic, int partition, Replicas replicas) {
  tracked_[{topic, partition}] = {std::move(replicas)};
}

bool ReassignmentTracker::shows_finished_move(const std::string& topic,
                                              const Assignment& assignment) const {
  for (int partition = 0; partition < count_of(assignment) && !tracked_.empty(); ++partition) {
    const TrackedMove* tracked = find_in(tracked_, std::pair(topic, partition));
    if (tracked && tracked->finished_at &&
        std::ranges::is_permutation(tracked->replicas, assignment[partition])) {
      return true;
    }
  }
  return false;
}

void ReassignmentTracker::add_moves(const std::string& topic, TopicState& state) const {
  const auto* partitions = find_in(in_progress_, topic);
  if (!partitions) return;
  for (const auto& move : *partitions) {
    if (move.index < 0 || move.index >= count_of(state.assignment)) continue;
    state.assignment[move.index] = move.replicas;
    state.adding[move.index] = move.adding;
    Replicas& target = state.moving[move.index] = move.replicas;
    std::erase_if(target, [&](BrokerId id) { return contains(move.removing, id); });
  }
}

}  // namespace topickeeper::kafka
