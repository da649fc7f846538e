#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/diagnostic.h"
#include "cluster/writes.h"
#include "spec/rule.h"

namespace topickeeper {

using Action = std::variant<CreateTopic, AddPartitions, AlterConfig, DeleteTopic>;

// "create-topic".
std::string_view type_name(const Action& action);

// "add 6 partitions", to follow the resource's name.
std::string summarise(const Action& action);

struct Refusal {
  ResourceKey resource{};
  Rule rule{};
  std::string message{};
  std::string hint{};
  Location where{};
};

struct Warning {
  ResourceKey resource{};  // with no name, it is about the cluster
  std::string message{};
  std::optional<Rule> allowed{};  // the rule that would have refused this without consent
};

// Sorted by resource. One resource's actions are in the order in which they must happen.
struct Plan {
  std::string cluster_id{};
  std::vector<Action> actions{};
  std::vector<Refusal> refusals{};
  std::vector<Warning> warnings{};
};

// What became of one action.
struct Outcome {
  enum class Kind {
    done,     // Kafka shows the result
    started,  // the write was accepted, and nobody waited for Kafka
    failed,
    skipped,
  };

  Kind kind = Kind::skipped;
  std::string detail{};
};

}  // namespace topickeeper
