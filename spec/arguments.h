#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spec/desired.h"

// Reads the flags of the Kafka-style commands, with the same checks as a manifest's values.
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

// Splits at the commas outside brackets, so "a=1,b=[x,y]" gives two configs.
std::vector<std::string> split_config_list(std::string_view list);

// The result has no name, and its configs are merged with those of the live topic.
TopicSpec read_topic_arguments(const TopicArguments& arguments,
                               std::span<const std::string> extra_configs,
                               Diagnostics& diagnostics);

DesiredConfig read_entity_arguments(ResourceKind kind, const ConfigArguments& arguments,
                                    Diagnostics& diagnostics);

}  // namespace topickeeper
