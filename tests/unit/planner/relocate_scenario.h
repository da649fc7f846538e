#pragma once

#include <string>
#include <vector>

#include "base/lookup.h"
#include "planner/placement/relocate.h"

namespace topickeeper::testing::relocating {

struct ScenarioTopic {
  Assignment current{};
  std::optional<int> factor{};
  std::vector<BrokerId> allowed{};  // empty allows any
  bool pinned = false;
  TopicHealth health{};
  std::vector<int64_t> bytes{};
};

// A RelocationRequest that owns what it points to.
struct Scenario {
  std::string racks{};  // a letter for each broker from 1; '-' has no rack and '!' is down
  std::vector<ScenarioTopic> topics{};
  std::set<BrokerId> drained{};
  std::map<BrokerId, BrokerId> replacements{};
  bool rebalance = false;

  char rack(BrokerId id) const { return racks.at(id - 1); }
  bool is_live(BrokerId id) const { return rack(id) != '!'; }

  std::vector<PlacementResult<Assignment>> relocated() const {
    RelocationRequest request{{}, drained, replacements, rebalance, {}};
    for (const auto& [old_id, new_id] : replacements) request.drained.insert(old_id);
    for (BrokerId id = 1; id <= count_of(racks); ++id) {
      if (is_live(id)) request.live[id].rack = rack(id) == '-' ? "" : std::string(1, rack(id));
    }
    const auto if_any = [](const auto& list) { return list.empty() ? nullptr : &list; };
    for (const ScenarioTopic& topic : topics) {
      request.topics.push_back({&topic.current, topic.pinned, topic.factor, if_any(topic.allowed),
                                if_any(topic.health), if_any(topic.bytes)});
    }
    return relocate(request).targets;
  }

  // The scenario after its moves. Topics that cannot be placed stay as they are.
  Scenario afterwards() const {
    Scenario after = *this;
    const auto results = relocated();
    for (size_t i = 0; i < topics.size(); ++i) {
      if (results[i] && !results[i]->empty()) after.topics[i].current = *results[i];
    }
    return after;
  }
};

}  // namespace topickeeper::testing::relocating
