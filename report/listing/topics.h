#pragma once

#include <span>
#include <string>

#include "cluster/state.h"

// Topics as kafka-topics shows them. Each of `names` must be in `state`.
namespace topickeeper {

// A partition is shown if it passes any filter that is set.
struct TopicFilters {
  bool with_overrides = false;  // only topics with overrides, and no partitions
  bool under_replicated = false;
  bool unavailable = false;
  bool under_min_isr = false;
  bool at_min_isr = false;

  bool needs_min_isr() const { return under_min_isr || at_min_isr; }
  bool filters_partitions() const { return under_replicated || unavailable || needs_min_isr(); }
};

std::string topic_list_text(std::span<const std::string> names, const State& state);
std::string topic_list_json(std::span<const std::string> names, const State& state);

// What must be added to `state` before these topics can be described.
RequiredFacts facts_to_describe(std::span<const std::string> names, const State& state,
                                const TopicFilters& filters);

// Each topic must be readable.
std::string topic_description_text(std::span<const std::string> names, const State& state,
                                   const TopicFilters& filters);
std::string topic_description_json(std::span<const std::string> names, const State& state,
                                   const TopicFilters& filters);

}  // namespace topickeeper
