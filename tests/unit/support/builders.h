#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "base/text.h"
#include "planner/planner.h"
#include "spec/load.h"

namespace topickeeper::testing {

// A cluster of live brokers 1, 2, ..., each in the rack that its letter names. A space is no rack.
inline State cluster_in_racks(std::string_view racks = "abc") {
  State state{.cluster_id = "test-cluster"};
  for (const char rack : racks) {
    const auto id = static_cast<BrokerId>(state.brokers.size() + 1);
    state.brokers[id].rack = rack == ' ' ? "" : std::string(1, rack);
  }
  return state;
}

inline TopicState& add_topic(State& state, const std::string& name, Assignment assignment,
                             ConfigMap config = {}) {
  return state.topics[name] = {.identity = {"id-of-" + name},
                               .assignment = std::move(assignment),
                               .config = std::move(config)};
}

inline Desired desired_from_files(std::vector<SourceFile> files) {
  LoadResult loaded = load_manifests(std::move(files), {});
  if (has_errors(loaded.diagnostics)) throw std::logic_error(loaded.diagnostics.front().message);
  return std::move(loaded.desired);
}

// `topics` is the inside of a YAML list, such as "{name: a, partitions: 2}, {name: b}".
inline Desired declared(const std::string& topics) {
  return desired_from_files({{"t.yaml", "topics: [" + topics + "]\n"}});
}

// "create-topic a; refuse b partition-shrink".
inline std::string outline(const Plan& plan) {
  std::vector<std::string> parts;
  for (const Action& action : plan.actions()) {
    parts.push_back(fmt::format("{} {}", type_name(action), resource_of(action).name));
  }
  for (const Refusal& refusal : plan.refusals) {
    parts.push_back(fmt::format("refuse {} {}", refusal.resource.name, to_string(refusal.rule)));
  }
  return join(parts, "; ");
}

}  // namespace topickeeper::testing
