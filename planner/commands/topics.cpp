#include "planner/commands/topics.h"

#include <array>
#include <iterator>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/config/catalogue.h"
#include "cluster/resources/topic_name.h"

namespace topickeeper {
namespace {

std::string without_kafka_punctuation(std::string text) {
  std::ranges::replace(text, ',', '|');
  std::erase_if(text, [](char c) { return c == ' ' || c == '"' || c == '\''; });
  return text;
}

bool is_only_a_delete_marker(const TopicState& topic) {
  return topic.deleting && topic.assignment.empty() && !topic.unreadable;
}

// As in Kafka, --replica-assignment must list the existing partitions, but does not move them.
Result<void> keep_existing_partitions(TopicSpec& spec, const TopicState& live) {
  if (!spec.partitions || live.assignment.empty()) return {};
  if (spec.partitions->value == count_of(live.assignment)) {
    return fail("Topic '{}' already has {}.", spec.name,
                counted(spec.partitions->value, "partition"));
  }
  if (!spec.assignment) return {};
  Assignment& assignment = spec.assignment->value;
  const Assignment existing = live.target_assignment();
  if (count_of(assignment) != spec.partitions->value ||
      assignment.front().size() != existing.front().size()) {
    return fail("--replica-assignment must list all {} partitions of '{}', each with {}",
                spec.partitions->value, spec.name, counted(count_of(existing.front()), "replica"));
  }
  std::copy_n(existing.begin(), std::min(existing.size(), assignment.size()), assignment.begin());
  return {};
}

// A dot in a pattern matches any character, so --topic a.b would also change "a-b". This is an
// error wherever the pattern, or one alternative in it, is written like a topic name.
Result<void> check_no_accidental_match(const std::string& text,
                                       std::span<const std::string> names) {
  const std::string plain = without_kafka_punctuation(text);
  const std::vector<std::string_view> typed = split(plain, '|');
  for (const std::string_view name : typed) {
    if (!check_topic_name(name)) continue;
    const auto pattern = Pattern::compile(name);
    std::vector<std::string> others;
    std::ranges::copy_if(names, std::back_inserter(others), [&](const std::string& other) {
      return pattern->matches_whole(other) && !contains(typed, other);
    });
    if (others.empty()) continue;
    return fail(
        Error{fmt::format("--topic {} is written like a name, but as a pattern it matches {}", name,
                          join_some(others)),
              "write each dot as [.] for that topic alone, or list every topic with commas"});
  }
  return {};
}

}  // namespace

Result<Pattern> compile_topic_pattern(const std::string& text) {
  return Pattern::compile(text.empty() ? ".*" : without_kafka_punctuation(text));
}

Result<std::vector<std::string>> select_topics(const TopicSelection& selection,
                                               const Pattern& pattern, const State& state) {
  constexpr auto internal_to_kafka = std::to_array<std::string_view>(
      {"__consumer_offsets", "__transaction_state", "__share_group_state"});
  std::vector<std::string> names;
  std::vector<std::string_view> others;
  for (const auto& [name, topic] : state.topics) {
    if (is_only_a_delete_marker(topic)) continue;
    if (selection.exclude_internal && contains(internal_to_kafka, name)) continue;
    if (selection.pattern.empty() || pattern.matches_whole(name)) {
      names.push_back(name);
    } else {
      others.push_back(name);
    }
  }
  if (!names.empty() || selection.pattern.empty() || !selection.must_match) return names;
  const auto guess = closest_match(selection.pattern, others);
  return fail(Error{fmt::format("Topic '{}' does not exist as expected", selection.pattern),
                    guess ? fmt::format("did you mean '{}'?", *guess) : ""});
}

Diagnostics leftover_znode_warnings(const Pattern& pattern, const State& state,
                                    std::span<const std::string> configured_topics) {
  Diagnostics warnings;
  for (const auto& [name, topic] : state.topics) {
    if (!is_only_a_delete_marker(topic) || !pattern.matches_whole(name)) continue;
    warnings.push_back(
        {Severity::warning,
         {},
         fmt::format(
             "the topic '{0}' is gone, but its delete marker /admin/delete_topics/{0} is left",
             name),
         "if it stays, remove that znode and restart the controller; until then the name cannot be "
         "used"});
  }
  for (const std::string& name : configured_topics) {
    if (state.topics.contains(name) || !pattern.matches_whole(name)) continue;
    warnings.push_back(
        {Severity::warning,
         {},
         fmt::format("the topic '{0}' is gone, but its config /config/topics/{0} is left", name),
         "remove that znode; if the topic was deleted by hand, also restart the controller "
         "and remove the topic's folders from each broker while it is stopped"});
  }
  return warnings;
}

Result<Desired> declare_new_topic(const std::string& name, TopicSpec spec) {
  if (auto valid = check_topic_name(name); !valid) return fail(valid.error());
  spec.name = name;
  if (spec.assignment) {
    spec.partitions = Located<int>{count_of(spec.assignment->value)};
    spec.replication_factor = Located<int>{count_of(spec.assignment->value.front())};
  }
  return Desired{.topics = {std::move(spec)}};
}

bool topic_exists(const std::string& name, const State& state) {
  const TopicState* live = find_in(state.topics, name);
  return live && !live->deleting && !live->unreadable;
}

Result<Desired> declare_topic_changes(const std::string& pattern,
                                      std::span<const std::string> names, const TopicSpec& change,
                                      const State& state) {
  if (auto exact = check_no_accidental_match(pattern, names); !exact) return fail(exact.error());
  Desired desired;
  for (const std::string& name : names) {
    TopicSpec& spec = desired.topics.emplace_back(change);
    spec.name = name;
    if (auto kept = keep_existing_partitions(spec, state.topics.at(name)); !kept)
      return fail(kept.error());
  }
  return desired;
}

Result<void> check_config_keys(const Desired& desired, const State& state) {
  for (const TopicSpec& topic : desired.topics) {
    const auto live = state.config_of(key_of(topic));
    for (const auto& [key, value] : topic.config.values) {
      if (live && state.capabilities.features.may_ignore(key))
        return fail("the cluster does not report {}, so a change of it cannot be confirmed", key);
    }
    for (const std::string& key : topic.config.removals) {
      if (!live || live->contains(key)) continue;
      if (auto mistake = mistaken_config_key(key)) return fail(*mistake);
    }
  }
  return {};
}

}  // namespace topickeeper
