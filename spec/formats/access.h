#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "spec/formats/fields.h"
#include "spec/reading/entity_values.h"

// Helpers for the formats whose ACLs and quotas are read only if `accessFormats` lists them.
namespace topickeeper::spec {

// `format` is spelled as in the settings.
bool reads_access(std::string_view format, const ReadContext& context);

// Like `warn_not_applied`, with a hint on how to turn the format on.
void warn_access_not_read(const Node* node, std::string_view what, std::string_view format,
                          ReadContext& context);

// Each reports an error if `map` lacks the key.
const Node* require_field(const Node& map, std::string_view key, ReadContext& context);
std::optional<std::string> require_name(const Node& map, std::string_view key,
                                        ReadContext& context);
std::optional<std::string_view> require_choice(const Node& map, std::string_view key,
                                               std::span<const std::string_view> choices,
                                               ReadContext& context);

enum class NamePattern : uint8_t {
  literal,
  prefixed,
  trailing_star,  // "a*" is the prefix "a"; any other name, "*" included, is literal
};

// The ACLs that a tool allows on one resource, from any host.
struct AclTemplate {
  std::string_view type;
  std::string_view operations;   // separated by spaces
  std::string_view name = "{}";  // "{}" stands for the id
  std::string_view key{};        // the field that replaces `name`, if the entry has it
  NamePattern pattern = NamePattern::literal;
};

// Appends the templates' bindings, with no principal. `entry` is the node that causes them.
void add_acls(std::span<const AclTemplate> templates, std::string_view id, const Node& entry,
              ReadContext& context, AclList& acls);

// Appends bindings that allow `operation` on each topic in the list `topics`.
void add_topic_acls(const Node* topics, std::string_view operation, ReadContext& context,
                    AclList& acls);

// Declares a copy of `common` for each binding. Those with no principal get `principal`.
void declare_bindings(const AclList& acls, const Located<std::string>& principal,
                      const EntityDeclaration& common, DiagnosticCollector& collector,
                      Declarations& declarations);

// A quota's user or client id. These tools have other ways to say "the default".
std::optional<std::string> require_quota_name(const Node& map, std::string_view key,
                                              ReadContext& context);

// Each value is null if it is omitted.
struct QuotaValues {
  const Node* producer_byte_rate;
  const Node* consumer_byte_rate;
  const Node* request_percentage;
};

void declare_quota(const Node& node, const QuotaEntity& quota, const QuotaValues& values,
                   EntityDeclaration common, ReadContext& context, Declarations& declarations);

}  // namespace topickeeper::spec
