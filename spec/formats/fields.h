#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

#include "spec/reading/declarations.h"
#include "spec/reading/values.h"

// Helpers for reading other tools' formats. A null pointer means that a field is omitted.
namespace topickeeper::spec {

using NameList = std::initializer_list<std::string_view>;

// Null if the key is missing or has no value, since these tools treat both the same.
const Node* field(const Node* map, std::string_view key);
const Node* field_at(const Node* map, NameList path);
std::string_view text_of(const Node* node);
std::span<const yaml::Entry> entries_of(const Node* node);
bool has_any_key(const Node* map, NameList keys);
bool is_true(const Node* node);

// Each reports a value of another kind, and then treats it as omitted.
const Node* as_map(const Node* node, ReadContext& context);
std::span<const Node> as_items(const Node* node, ReadContext& context);

// `severity` should be a warning if the tool tolerates unknown keys, and an error if it does not.
void report_unknown_field(const Node& key, NameList known, Severity severity, ReadContext& context);
void check_keys(const Node* map, NameList known, Severity severity, ReadContext& context);

// `what` is the subject of "... not applied", with its verb: "ACLs are".
void warn_not_applied(const Node* node, std::string_view what, ReadContext& context);

// For another program's document, such as Helm's values or an OpenShift Template. Warns if it has a
// topic or a user inside, and otherwise leaves the note "skipped WHAT" at `noted`.
void skip_document(const Node& document, const Node& noted, std::string_view what,
                   ReadContext& context);

// A topic that has only its name. `owner` is where a missing name is reported.
std::optional<TopicSpec> named_topic(const Node* name, const Node& owner,
                                     const ManifestFormat& format, ReadContext& context);

void read_counts(const Node* partitions, const Node* replicas, TopicSpec& topic,
                 ReadContext& context);
void read_override(const Node& key, const Node& value, TopicSpec& topic, ReadContext& context);
void read_overrides(const Node* map, TopicSpec& topic, ReadContext& context);
void read_labels(const Node* map, TopicSpec& topic, ReadContext& context);
// The labels that an item takes from its list, which may be null.
void read_list_labels(const Node* list, TopicSpec& topic, ReadContext& context);

}  // namespace topickeeper::spec
