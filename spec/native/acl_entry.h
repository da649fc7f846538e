#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "spec/reading/declarations.h"
#include "spec/reading/values.h"

namespace topickeeper::spec {

// An item of `acls`. It stands for a binding for each principal, resource, host and operation.
struct AclEntry {
  struct Resources {
    std::string_view key;  // a resource type, or "applicationId"
    const Node* node;
    std::vector<std::string> names;
  };

  std::vector<std::string> principals{};
  std::vector<Resources> resources{};
  std::vector<std::string> hosts = {"*"};
  bool prefixed = false;
  bool allow = true;
  const Node* operations = nullptr;
  const Node* role = nullptr;
};

// Declares a copy of `common` for each binding of the entry written at `node`.
void declare_acl_entry(const Node& node, const AclEntry& entry, const EntityDeclaration& common,
                       ReadContext& context, Declarations& declarations);

}  // namespace topickeeper::spec
