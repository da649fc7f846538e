#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spec/desired.h"

// What the flags of Kafka's commands declare, checked as a manifest's values are.
namespace topickeeper {

struct ConfigArguments {
  std::vector<std::string> set{};      // each is key=value or key=[a,b]
  std::vector<std::string> removed{};  // each is a key, or several with commas between
};

// Each is empty if it was not given.
struct TopicArguments {
  std::string partitions{};
  std::string replication_factor{};
  std::string assignment{};
  ConfigArguments config{};
};

// "a=1,b=[x,y]" is two settings.
std::vector<std::string> split_config_list(std::string_view list);

// The result has no name yet, and merges its configs with the topic's.
TopicSpec read_topic_arguments(const TopicArguments& arguments,
                               std::span<const std::string> extra_configs,
                               Diagnostics& diagnostics);

DesiredConfig read_entity_arguments(ResourceKind kind, const ConfigArguments& arguments,
                                    Diagnostics& diagnostics);

}  // namespace topickeeper
