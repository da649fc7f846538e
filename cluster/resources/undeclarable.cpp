#include "cluster/resources/undeclarable.h"

#include "base/text.h"

namespace topickeeper::undeclarable {

std::string ip_quota(std::string_view address) { return "the quota of IP " + printable(address); }

std::string scram_credentials(std::string_view user) {
  return "the SCRAM credentials of user " + printable(user);
}

std::string hidden_config(const ResourceKey& broker, std::string_view key) {
  return printable(fmt::format("{} of {}, which may be a secret", key, to_string(broker)));
}

std::string unknown_quota_key(const ResourceKey& quota, std::string_view key) {
  return printable(fmt::format("the unknown key {} in the {}", key, to_string(quota)));
}

std::string unknown_acl(std::string_view resource) {
  return "ACLs of an unknown kind on " + printable(resource);
}

std::string unlisted(std::string_view things, const Error& why) {
  return printable(fmt::format("any {}, which cannot be listed: {}", things, why.message));
}

}  // namespace topickeeper::undeclarable
