#include "zk/format/acl_znodes.h"

#include <algorithm>
#include <cctype>

#include <nlohmann/json.hpp>

#include "base/json_limits.h"
#include "base/text.h"
#include "cluster/resources/entity_format.h"
#include "zk/format/znodes.h"

namespace topickeeper::zk {
namespace {

std::string capitalised(std::string word) {
  if (!word.empty()) word[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(word[0])));
  return word;
}

// Returns nothing for an operation or a permission that Kafka does not know either.
std::optional<AclBinding> binding_in(const nlohmann::json& acl_json, AclBinding binding) {
  const std::string operation = lower_case(acl_json.at("operation").get<std::string>());
  const std::string permission = lower_case(acl_json.at("permissionType").get<std::string>());
  const auto* known = std::ranges::find(entity_format::acl_operations, operation, lower_case);
  if (known == entity_format::acl_operations.end()) return std::nullopt;
  if (permission != "allow" && permission != "deny") return std::nullopt;
  binding.principal = acl_json.at("principal").get<std::string>();
  binding.operation = *known;
  binding.allow = permission == "allow";
  binding.host = acl_json.at("host").get<std::string>();
  return binding;
}

}  // namespace

std::string paths::acl_folder(const AclBinding& binding) {
  return child(binding.prefixed ? prefixed_acls : literal_acls, capitalised(binding.type));
}

Result<std::string> paths::acl(const AclBinding& binding) {
  return check_znode_names(key_of(binding)).map([&] {
    return child(acl_folder(binding), binding.name);
  });
}

Result<std::vector<AclBinding>> decode_acls(std::string_view data, const AclBinding& resource) {
  std::vector<AclBinding> bindings;
  if (data.empty()) return bindings;
  if (auto within = check_json_limits(data); !within) return fail(within.error());
  try {
    const auto json = nlohmann::json::parse(data);
    if (json.at("version") != 1) return fail("its version is not 1");
    for (const auto& acl_json : json.at("acls").get_ref<const nlohmann::json::array_t&>()) {
      if (auto binding = binding_in(acl_json, resource)) bindings.push_back(std::move(*binding));
    }
  } catch (const nlohmann::json::exception&) {
    return fail("it is not a list of ACLs");
  }
  return bindings;
}

bool has_unknown_acls(std::string_view data) {
  const auto known = decode_acls(data, {});
  return known && !data.empty() && known->size() < nlohmann::json::parse(data).at("acls").size();
}

std::optional<std::string> with_acls_edited(std::string_view data,
                                            const std::vector<AclEdit>& edits) {
  auto json = nlohmann::json::parse(data.empty() ? R"({"version":1,"acls":[]})" : data);
  auto& acls = json.at("acls").get_ref<nlohmann::json::array_t&>();
  for (const AclEdit& edit : edits) {
    const AclBinding& binding = edit.binding;
    const ResourceKey key = key_of(binding);
    std::erase_if(acls, [&](const nlohmann::json& acl_json) {
      // An entry that we do not know may have no principal.
      const auto principal = acl_json.find("principal");
      if (principal == acl_json.end() || *principal != binding.principal) return false;
      const auto existing = binding_in(acl_json, binding);
      return existing && key_of(*existing) == key;
    });
    if (!edit.granted) continue;
    acls.push_back({{"principal", binding.principal},
                    {"permissionType", binding.allow ? "Allow" : "Deny"},
                    {"operation", capitalised(binding.operation)},
                    {"host", binding.host}});
  }
  if (acls.empty()) return std::nullopt;
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::vector<std::string> encode_acl_notifications(const AclBinding& resource, AclRelease release) {
  // Kafka 2.5 changed the spelling of two types, so we send both. From 2.0 a broker only logs the
  // spelling that it does not know. Before 2.0, that would block all later notifications.
  std::vector<std::string> types = {capitalised(resource.type)};
  if (release == AclRelease::since_2_0) {
    if (resource.type == "transactionalId") types.emplace_back("TRANSACTIONAL_ID");
    if (resource.type == "delegationToken") types.emplace_back("DELEGATION_TOKEN");
  }

  std::vector<std::string> notifications;
  for (const std::string& type : types) {
    const nlohmann::json prefixed = {{"version", 1},
                                     {"resourceType", type},
                                     {"name", resource.name},
                                     {"patternType", "PREFIXED"}};
    notifications.push_back(
        resource.prefixed ? prefixed.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)
                          : type + ":" + resource.name);
  }
  return notifications;
}

}  // namespace topickeeper::zk
