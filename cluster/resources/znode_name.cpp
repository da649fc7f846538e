#include "cluster/resources/znode_name.h"

#include <algorithm>

#include "base/pattern.h"
#include "base/text.h"
#include "cluster/resources/entities.h"

namespace topickeeper {
namespace {

// Follows ZooKeeper's PathUtils, which forbids surrogates and therefore everything above U+FFFF.
bool is_znode_name(std::string_view name) {
  static const Pattern allowed =
      *Pattern::compile(R"([^/\x00-\x1f\x7f-\x9f\x{d800}-\x{f8ff}\x{fff0}-\x{10ffff}]+)");
  return name != "." && name != ".." && allowed.matches_whole(name);
}

}  // namespace

Result<void> check_znode_names(const ResourceKey& resource) {
  const auto refuse = [](std::string_view what, std::string_view name) {
    return fail({fmt::format("ZooKeeper cannot hold {} for the name '{}'", what, printable(name)),
                 "a znode cannot be named '.' or '..', or contain '/', control characters or emoji",
                 ErrorCode::invalid_input});
  };
  if (const auto acl = acl_binding(resource); acl && !is_znode_name(acl->name))
    return refuse("ACLs", acl->name);
  if (resource.kind != ResourceKind::quota || resource == all_of_kind(resource.kind)) return {};
  // A quota's key is its path. It is already escaped, but "." and ".." survive the escaping.
  const auto parts = split(resource.name, '/');
  const auto invalid = std::ranges::find_if_not(parts, is_znode_name);
  if (invalid != parts.end()) return refuse("a quota", *invalid);
  return {};
}

}  // namespace topickeeper
