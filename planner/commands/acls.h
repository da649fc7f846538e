#pragma once

#include <string>
#include <utility>
#include <vector>

#include "cluster/resources/entities.h"
#include "cluster/state.h"
#include "spec/desired.h"

namespace topickeeper {

// `any` is a literal or a prefixed pattern of that name. `match` is every pattern that applies to
// the resource of that name.
enum class PatternFilter { literal, prefixed, any, match };

// The flags of kafka-acls. Types and operations are spelled as in manifests.
struct AclRequest {
  struct Principals {
    std::vector<std::string> names{};
    std::vector<std::string> hosts{};  // empty for any
  };

  std::vector<std::pair<std::string, std::string>> resources{};  // each a type and a name
  PatternFilter pattern = PatternFilter::literal;
  Principals allowed{};
  Principals denied{};
  std::vector<std::string> operations{};  // empty for `all`, unless there are roles
  std::vector<std::string> roles{};
  bool idempotent = false;
};

// The live ACLs on the request's resources, or on all if it names none. With `principals`, only
// theirs.
Result<std::vector<AclBinding>> list_acls(const AclRequest& request,
                                          std::span<const std::string> principals,
                                          const State& state);

Result<Desired> declare_added_acls(const AclRequest& request);

// Declares absent the live ACLs that match. Without principals, that is all on those resources.
Result<Desired> declare_removed_acls(const AclRequest& request, const State& state);

}  // namespace topickeeper
