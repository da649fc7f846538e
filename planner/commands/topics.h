#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/pattern.h"
#include "cluster/state.h"
#include "spec/desired.h"

namespace topickeeper {

struct TopicSelection {
  std::string pattern{};  // the value of --topic; empty selects every topic
  bool exclude_internal = false;
  bool must_match = false;  // whether a pattern that matches nothing is an error
};

// Like Kafka, it reads a comma as "or", and ignores spaces and quotes.
Result<Pattern> compile_topic_pattern(const std::string& text);

// `pattern` is the selection's, compiled.
Result<std::vector<std::string>> select_topics(const TopicSelection& selection,
                                               const Pattern& pattern, const State& state);

// Warnings about the znodes that matching topics left behind when they were deleted.
Diagnostics leftover_znode_warnings(const Pattern& pattern, const State& state,
                                    std::span<const std::string> configured_topics);

Result<Desired> declare_new_topic(const std::string& name, TopicSpec spec);

// A topic that is unreadable or being deleted does not count. The planner refuses to create it.
bool topic_exists(const std::string& name, const State& state);

Result<Desired> declare_topic_changes(const std::string& pattern,
                                      std::span<const std::string> names, const TopicSpec& change,
                                      const State& state);

// Fails if a config to remove is neither set nor a known key, or if the cluster may ignore one to
// set. Either would otherwise look like a success.
Result<void> check_config_keys(const Desired& desired, const State& state);

}  // namespace topickeeper
