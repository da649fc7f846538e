#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "cluster/model.h"

// The wording of the items from `Reader::list_undeclarable`, shared by both back ends. Each
// function escapes unprintable characters in its arguments.
namespace topickeeper::undeclarable {

std::string ip_quota(std::string_view address);
std::string scram_credentials(std::string_view user);
std::string hidden_config(const ResourceKey& broker, std::string_view key);
std::string unknown_quota_key(const ResourceKey& quota, std::string_view key);
std::string unknown_acl(std::string_view resource);

// For example "any SCRAM credentials, which cannot be listed: ...".
std::string unlisted(std::string_view things, const Error& why);

}  // namespace topickeeper::undeclarable
