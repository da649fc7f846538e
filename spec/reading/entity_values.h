#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

#include "cluster/resources/entities.h"
#include "cluster/resources/entity_format.h"
#include "spec/reading/declarations.h"
#include "spec/reading/values.h"

namespace topickeeper::spec {

inline constexpr std::string_view cluster_resource_name = "kafka-cluster";

inline constexpr auto acl_pattern_choices =
    std::to_array<std::string_view>({"literal", "prefixed"});
inline constexpr auto acl_permission_choices = std::to_array<std::string_view>({"allow", "deny"});

// Returns the matching item of `choices`, ignoring letter case, '_' and '-'.
Result<std::string_view> parse_choice(std::string_view text, std::string_view what,
                                      std::span<const std::string_view> choices);
std::optional<std::string_view> read_choice(const Node& node, std::string_view what,
                                            std::span<const std::string_view> choices,
                                            ReadContext& context);

// A name that is not empty.
std::optional<std::string> read_entity_name(const Node& node, std::string_view expected,
                                            ReadContext& context);

// Whether a manifest may declare the binding.
Result<void> check_acl(const AclBinding& acl);

// The string that Kafka will get. A sensitive key is refused before its value is looked at.
std::optional<std::string> read_entity_value(ResourceKind kind, std::string_view key,
                                             const Node& value, ReadContext& context);

// An ACL as manifests write it: one resource and principal, with several operations. A field is
// empty if an error was reported for it.
struct AclRule {
  std::optional<std::string_view> type{};
  std::optional<std::string> name{};
  std::optional<std::string> principal{};
  std::optional<std::string> host = "*";
  bool prefixed = false;
  bool allow = true;
  const Node* operations = nullptr;
};

// Declares a copy of `common` for each operation of the rule written at `node`.
void declare_acls(const Node& node, const AclRule& rule, const EntityDeclaration& common,
                  ReadContext& context, Declarations& declarations);

// Declares a copy of `common` for one binding. Returns false if it reports an error at `node`.
bool declare_binding(const Node& node, const AclBinding& acl, Location where,
                     const EntityDeclaration& common, ReadContext& context,
                     Declarations& declarations);

// Whether Kafka has such an entity, and such quotas for it.
Result<void> check_quota(const QuotaEntity& quota, const DesiredConfig& config);

// Declares a copy of `common` for a binding that has passed `check_acl`.
void declare_checked_binding(const AclBinding& acl, Location where, EntityDeclaration common,
                             Declarations& declarations);

}  // namespace topickeeper::spec
