#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "cluster/model.h"

// How both back ends word the items of `Reader::list_undeclarable`. Each escapes what it is given.
namespace topickeeper::undeclarable {

std::string ip_quota(std::string_view address);
std::string scram_credentials(std::string_view user);
std::string hidden_config(const ResourceKey& broker, std::string_view key);
std::string unknown_quota_key(const ResourceKey& quota, std::string_view key);
std::string unknown_acl(std::string_view resource);

// "any SCRAM credentials, which cannot be listed: ...".
std::string unlisted(std::string_view things, const Error& why);

}  // namespace topickeeper::undeclarable
