#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cluster/resources/entities.h"
#include "spec/reading/declarations.h"
#include "spec/reading/values.h"

// The parts of quotas, broker configs and ACLs, checked the same way whichever format spells them.
namespace topickeeper::spec {

inline constexpr std::string_view cluster_resource_name = "kafka-cluster";

inline constexpr auto acl_resource_words = std::to_array<std::string_view>(
    {"topic", "group", "cluster", "transactionalId", "delegationToken", "user"});
inline constexpr auto acl_operation_words = std::to_array<std::string_view>(
    {"all", "read", "write", "create", "delete", "alter", "describe", "clusterAction",
     "describeConfigs", "alterConfigs", "idempotentWrite", "createTokens", "describeTokens"});
inline constexpr auto acl_pattern_words = std::to_array<std::string_view>({"literal", "prefixed"});
inline constexpr auto acl_permission_words = std::to_array<std::string_view>({"allow", "deny"});

// One of `words`, written in any letter case and with or without '_' and '-'.
std::optional<std::string_view> read_word(const Node& node, std::string_view what,
                                          std::span<const std::string_view> words, Source& source);

// A name that is not empty.
std::optional<std::string> read_entity_name(const Node& node, std::string_view expected,
                                            Source& source);

// Whether a manifest may declare the binding.
Result<void> check_acl(const AclBinding& acl);

// The string that Kafka will get. A sensitive key is refused before its value is looked at.
std::optional<std::string> read_entity_value(ResourceKind kind, std::string_view key,
                                             const Node& value, Source& source);

// An ACL as every format spells it: one resource and principal, with several operations. A part
// that was reported as wrong is empty.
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
                  Source& source, Declarations& declarations);

}  // namespace topickeeper::spec
