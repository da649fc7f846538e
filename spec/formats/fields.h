#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

#include "spec/reading/declarations.h"
#include "spec/reading/values.h"

// What the readers of other tools' formats share. A null node stands for an omitted field.
namespace topickeeper::spec {

using Words = std::initializer_list<std::string_view>;

// Null if the key is missing or has no value, which these tools treat alike.
const Node* field(const Node* map, std::string_view key);
const Node* field_at(const Node* map, Words path);
std::string_view text_of(const Node* node);
std::span<const yaml::Entry> entries_of(const Node* node);
bool has_any_key(const Node* map, Words keys);
bool says_true(const Node* node);

// Each reports a value of another kind, and then treats it as omitted.
const Node* as_map(const Node* node, Source& source);
std::span<const Node> as_items(const Node* node, Source& source);

// A warning where the tool tolerates stray keys, an error where it refuses them.
void report_stray_key(const Node& key, Words known, Severity severity, Source& source);
void check_keys(const Node* map, Words known, Severity severity, Source& source);

// `what` is the subject of "... not applied", with its verb: "ACLs are".
void warn_not_applied(const Node* node, std::string_view what, Source& source);

// A topic that has only its name. `owner` is where a missing name is reported.
std::optional<TopicSpec> named_topic(const Node* name, const Node& owner,
                                     const ManifestFormat& format, Source& source);

void read_counts(const Node* partitions, const Node* replicas, TopicSpec& topic, Source& source);
void read_override(const Node& key, const Node& value, TopicSpec& topic, Source& source);
void read_overrides(const Node* map, TopicSpec& topic, Source& source);
void read_labels(const Node* map, TopicSpec& topic, Source& source);

}  // namespace topickeeper::spec
