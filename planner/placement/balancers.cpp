#include <algorithm>

#include "planner/placement/balance.h"
#include "planner/placement/balancer.h"
#include "planner/placement/leader_traffic.h"
#include "planner/placement/load_search.h"

namespace topickeeper::placement {
namespace {

std::vector<std::string> even_out_counts(const Balancing& balancing) {
  Layout layout(balancing.index.racks(), balancing.counts, balancing.placements);
  balance(layout);
  return {};
}

std::vector<std::string> even_out_leader_counts(const Balancing& balancing,
                                                std::span<const int64_t> /*sent*/) {
  return even_out_counts(balancing);
}

}  // namespace

const Balancer count_balancer{even_out_counts, even_out_leader_counts};
const Balancer disk_balancer{even_out_load, even_out_leader_counts};
const Balancer load_balancer{even_out_load, even_out_leader_traffic};

}  // namespace topickeeper::placement
