#include "planner/reassignment/broker_load.h"

#include <algorithm>

#include "base/lookup.h"

namespace topickeeper {
namespace {

class LoadCounter {
 public:
  explicit LoadCounter(const State& state) : state_(state) {
    for (const auto& [id, broker] : state.brokers) {
      BrokerLoad& load = loads_[id] = {.rack = broker.rack, .live = true};
      if (const auto disk = state.disk_of(id)) {
        load.after.bytes = disk->bytes;
        load.capacity = disk->capacity;
      }
      if (!state.figures.traffic.empty()) load.after.bytes_in = load.after.bytes_out = 0;
    }
    for (const auto& [name, topic] : state.topics) add(name, topic.assignment, 1);
    for (auto& [id, load] : loads_) load.before = load.after;
    for (const auto& [name, topic] : state.topics) {
      for (const auto& [partition, target] : topic.moving) {
        if (partition >= 0 && partition < count_of(topic.assignment))
          move(name, {partition, topic.assignment[partition], target});
      }
    }
  }

  void operator()(const CreateTopic& create) { add("", create.assignment, 1); }
  void operator()(const AddPartitions& grow) { add("", grow.added, 1); }

  void operator()(const DeleteTopic& deletion) {
    add(deletion.topic, state_.topics.at(deletion.topic).assignment, -1);
  }

  void operator()(const Reassign& reassign) {
    for (const Move& one : reassign.moves) {
      if (!state_.topics.at(reassign.topic).moving.contains(one.partition))
        move(reassign.topic, one);
    }
  }

  void operator()(const auto& /*other*/) {}

  std::vector<BrokerLoad> loads() && {
    std::vector<BrokerLoad> listed;
    for (auto& [id, load] : loads_) {
      load.broker = id;
      if (!load.live) load.rack = value_in(state_.down_racks, id).value_or("");
      listed.push_back(std::move(load));
    }
    return listed;
  }

 private:
  static void change(std::optional<int64_t>& figure, int64_t by) {
    if (figure) figure = std::max<int64_t>(*figure + by, 0);
  }

  void add(std::string_view topic, const Assignment& assignment, int sign) {
    const TopicTraffic* traffic = find_in(state_.figures.traffic, topic);
    for (int partition = 0; partition < count_of(assignment); ++partition)
      add(assignment[partition], traffic ? find_in(*traffic, partition) : nullptr, sign);
  }

  void add(const Replicas& replicas, const PartitionTraffic* traffic, int sign) {
    for (const BrokerId id : replicas) {
      Load& load = loads_[id].after;
      load.replicas += sign;
      if (traffic) change(load.bytes_in, sign * traffic->in.value_or(0));
    }
    if (replicas.empty()) return;
    Load& leader = loads_[replicas.front()].after;
    leader.leaders += sign;
    if (traffic) change(leader.bytes_out, sign * traffic->sent_by_leader(count_of(replicas)));
  }

  void move(const std::string& topic, const Move& move) {
    const TopicTraffic* known = find_in(state_.figures.traffic, topic);
    const PartitionTraffic* traffic = known ? find_in(*known, move.partition) : nullptr;
    add(move.from, traffic, -1);
    add(move.to, traffic, 1);

    const auto bytes = state_.bytes_of(topic, move.partition);
    if (!bytes) return;
    const ReplicaSizes& now = state_.sizes.at(topic)[move.partition];
    for (const auto& [id, size] : now) change(loads_[id].after.bytes, -size);
    for (const BrokerId id : move.to) change(loads_[id].after.bytes, *bytes);
  }

  const State& state_;
  std::map<BrokerId, BrokerLoad> loads_;
};

}  // namespace

std::vector<BrokerLoad> broker_loads(const State& state, const Plan& plan) {
  LoadCounter counter(state);
  for (const Action& action : plan.actions()) std::visit(counter, action);
  return std::move(counter).loads();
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
