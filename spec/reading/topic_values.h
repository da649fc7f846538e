#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spec/desired.h"
#include "spec/reading/values.h"

namespace topickeeper::spec {

std::optional<std::string> read_topic_name(const Node& node, ReadContext& context);
std::optional<Located<int>> read_partitions(const Node& node, ReadContext& context);
std::optional<Located<int>> read_replication_factor(const Node& node, ReadContext& context);

// [[1, 2], [2, 3]], or Kafka's "1:2,2:3".
std::optional<Located<Assignment>> read_assignment(const Node& node, ReadContext& context);

// The result is sorted.
std::optional<Located<std::vector<BrokerId>>> read_brokers(const Node& node, ReadContext& context);

// Whether text has the form of a config key: printable ASCII, with no spaces.
bool is_well_formed_config_key(std::string_view key);

// Whether a manifest may declare the key. An unknown key may be a vendor's, so it only gets a
// warning.
bool check_config_key(const Node& key, ReadContext& context);

// The string that Kafka will get, from a scalar or a list.
std::optional<std::string> read_config_value(std::string_view key, const Node& node,
                                             ReadContext& context);

// No key may be both declared and ignored.
void check_ignored_configs(const DesiredConfig& config, DiagnosticCollector& collector);

// Checks that a finished topic's fields agree with each other.
void check_topic(const TopicSpec& topic, DiagnosticCollector& collector);

}  // namespace topickeeper::spec
