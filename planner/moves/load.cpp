#include "planner/moves/load.h"

#include "base/lookup.h"
#include "base/overloaded.h"

namespace topickeeper {

std::vector<BrokerLoad> broker_loads(const State& state, const std::vector<Action>& actions) {
  std::map<BrokerId, BrokerLoad> loads;
  const auto count = [&](const Assignment& assignment, Load BrokerLoad::*when, int sign) {
    for (const Replicas& replicas : assignment) {
      for (const BrokerId id : replicas) (loads[id].*when).replicas += sign;
      if (!replicas.empty()) (loads[replicas.front()].*when).leaders += sign;
    }
  };
  for (const auto& [name, topic] : state.topics) {
    count(topic.assignment, &BrokerLoad::before, 1);
    count(topic.settled_assignment(), &BrokerLoad::after, 1);
  }
  const auto change = [&](const Assignment& assignment, int sign) {
    count(assignment, &BrokerLoad::after, sign);
  };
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
  for (const Action& action : actions) std::visit(visitor, action);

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

}  // namespace topickeeper
