#include "planner/reassignment/broker_load.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/overloaded.h"

namespace topickeeper {

std::vector<BrokerLoad> broker_loads(const State& state, const Plan& plan) {
  std::map<BrokerId, BrokerLoad> loads;
  const auto count = [&](const Assignment& assignment, Load BrokerLoad::*when, int sign) {
    for (const Replicas& replicas : assignment) {
      for (const BrokerId id : replicas) (loads[id].*when).replicas += sign;
      if (!replicas.empty()) (loads[replicas.front()].*when).leaders += sign;
    }
  };
  for (const auto& [name, topic] : state.topics) count(topic.assignment, &BrokerLoad::before, 1);
  for (auto& [id, load] : loads) load.after = load.before;
  const auto change = [&](const Assignment& assignment, int sign) {
    count(assignment, &BrokerLoad::after, sign);
  };
  for (const auto& [name, topic] : state.topics) {
    if (topic.moving.empty()) continue;
    change(topic.assignment, -1);
    change(topic.target_assignment(), 1);
  }
  const auto visitor = Overloaded{
      [&](const CreateTopic& create) { change(create.assignment, 1); },
      [&](const AddPartitions& add) { change(add.added, 1); },
      [&](const DeleteTopic& deletion) { change(state.topics.at(deletion.topic).assignment, -1); },
      [&](const Reassign& reassign) {
        for (const Move& move : reassign.moves) {
          if (state.topics.at(reassign.topic).moving.contains(move.partition)) continue;
          change({move.from}, -1);
          change({move.to}, 1);
        }
      },
      [](const auto&) {},
  };
  for (const Action& action : plan.actions()) std::visit(visitor, action);

  for (auto& [id, load] : loads) load.rack = value_in(state.down_racks, id).value_or("");
  for (const auto& [id, broker] : state.brokers) {
    loads[id].rack = broker.rack;
    loads[id].live = true;
  }
  std::vector<BrokerLoad> listed;
  for (auto& [id, load] : loads) {
    load.broker = id;
    listed.push_back(std::move(load));
  }
  return listed;
}

void add_move_sizes(const State& state, Plan& plan) {
  std::map<BrokerId, int64_t> sent;
  std::map<BrokerId, int64_t> received;
  int64_t busiest = 0;
  bool all_known = true;
  for (Action& action :
       plan.changes | std::views::transform(&ResourceChange::actions) | std::views::join) {
    auto* reassign = std::get_if<Reassign>(&action);
    if (!reassign) continue;
    int64_t total = 0;
    bool known = true;
    for (const Move& move : reassign->moves) {
      const auto bytes = state.bytes_of(reassign->topic, move.partition);
      const BrokerId leader = state.health_of(reassign->topic, move.partition).leader;
      for (const BrokerId id : move.added()) {
        known = known && bytes;
        total += bytes.value_or(0);
        busiest = std::max(
            {busiest, sent[leader] += bytes.value_or(0), received[id] += bytes.value_or(0)});
      }
    }
    if (known) reassign->bytes = total;
    all_known = all_known && known;
  }
  if (all_known) plan.busiest_broker_bytes = busiest;
}

}  // namespace topickeeper
