#include "kafka/admin/read/reassignment_tracker.h"

#include <algorithm>

#include "base/lookup.h"
#include "kafka/wire/messages/replicas.h"

namespace topickeeper::kafka {
namespace {

// After this, replicas that look like a move's are believed: someone may have put them so.
constexpr Duration longest_lag = std::chrono::seconds(3);

}  // namespace

Result<void> ReassignmentTracker::list(Client& client) {
  using Request = wire::ListPartitionReassignments;
  listed_.clear();
  if (client.supports(client.controller(), Request::api)) {
    auto reply = client.ask(client.controller(), Request{client.broker_timeout_ms()});
    if (!reply) return fail(reply.error());
    const wire::Status& status = reply->status;
    if (!status.ok() && !status.denied() && status.code != wire::code::unsupported_version) {
      return fail(within("cannot list reassignments", status.error()));
    }
    for (auto& [name, partitions] : reply->topics) listed_[name] = std::move(partitions);
  }
  for (const auto& [topic, partitions] : listed_) {
    for (const auto& move : partitions) {
      if (!move.removing.empty()) expect_passing(topic, move.index, move.replicas);
    }
  }
  age_passing();
  return {};
}

void ReassignmentTracker::age_passing() {
  const Instant now = Clock::now();
  for (auto& [partition, passing] : passing_) {
    if (!passing.ended) passing.ended = now;
  }
  for (const auto& [topic, partitions] : listed_) {
    for (const auto& move : partitions) {
      if (Passing* passing = find_in(passing_, std::pair(topic, move.index)))
        passing->ended.reset();
    }
  }
  std::erase_if(passing_, [&](const auto& entry) {
    return entry.second.ended && now - *entry.second.ended > longest_lag;
  });
}

void ReassignmentTracker::expect_passing(const std::string& topic, int partition,
                                         Replicas replicas) {
  passing_[{topic, partition}] = {std::move(replicas)};
}

bool ReassignmentTracker::lags(const std::string& topic, const Assignment& assignment) const {
  for (int partition = 0; partition < count_of(assignment) && !passing_.empty(); ++partition) {
    const Passing* passing = find_in(passing_, std::pair(topic, partition));
    if (passing && passing->ended &&
        std::ranges::is_permutation(passing->replicas, assignment[partition])) {
      return true;
    }
  }
  return false;
}

void ReassignmentTracker::add_moves(const std::string& topic, TopicState& state) const {
  const auto* partitions = find_in(listed_, topic);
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
