#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "base/text.h"
#include "cluster/model.h"

// The wording of the items from `Reader::list_undeclarable`, shared by both back ends. Each
// function escapes unprintable characters in its arguments.
namespace topickeeper::undeclarable {

inline std::string scram_credentials(std::string_view user) {
  return "the SCRAM credentials of user " + printable(user);
}

inline std::string hidden_config(const ResourceKey& broker, std::string_view key) {
  return printable(fmt::format("{} of {}, which may be a secret", key, to_string(broker)));
}

inline std::string unknown_quota_key(const ResourceKey& quota, std::string_view key) {
  return printable(fmt::format("the unknown key {} in the {}", key, to_string(quota)));
}

inline std::string unknown_acl(std::string_view resource) {
  return "ACLs of an unknown kind on " + printable(resource);
}

// For example "any SCRAM credentials, which cannot be listed: ...".
inline std::string unlisted(std::string_view things, const Error& why) {
  return printable(fmt::format("any {}, which cannot be listed: {}", things, why.message));
}

}  // namespace topickeeper::undeclarable
