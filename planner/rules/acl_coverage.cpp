#include "planner/rules/acl_coverage.h"

#include <algorithm>
#include <string_view>

#include "base/lookup.h"

namespace topickeeper {

void AclCoverage::add(const AclBinding& acl) {
  Patterns& patterns = by_type_[acl.type];
  (acl.prefixed ? patterns.prefixes : patterns.literals).insert(acl.name);
  if (acl.prefixed) patterns.prefix_sizes.insert(acl.name.size());
}

bool AclCoverage::covers(const AclBinding& acl) const {
  const Patterns* patterns = find_in(by_type_, acl.type);
  if (!patterns) return false;
  if (patterns->literals.contains("*") || (!acl.prefixed && patterns->literals.contains(acl.name)))
    return true;
  return std::ranges::any_of(patterns->prefix_sizes, [&](size_t size) {
    return patterns->prefixes.contains(std::string_view(acl.name).substr(0, size));
  });
}

}  // namespace topickeeper
