#pragma once

#include <string>

#include "base/environment.h"
#include "kafka/auth/aws/signature.h"
#include "kafka/auth/renewed.h"

namespace topickeeper::kafka::auth::aws {

struct Role {
  std::string arn{};  // empty for none
  std::string session_name{};
  std::string external_id{};
};

struct CredentialRequest {
  const Environment& environment;
  std::string profile{};  // if set, it is the only source
  Role role{};            // to assume with what the sources give
  std::string sts_region{};
  Instant deadline{};
};

// Tries AWS's usual sources in order: the environment, a web identity, the profile, the container's
// endpoint, and instance metadata. The first that is set up decides, even if it fails, so that a
// fault never makes us log in as someone else. No error holds a secret.
Result<Expiring<Credentials>> fetch_credentials(const CredentialRequest& request);

// From the environment or the profile. Empty if neither has one.
std::string configured_region(const Environment& environment, const std::string& profile);

// "amazonaws.com", or what the region has in its place.
std::string domain_of(const std::string& region);

}  // namespace topickeeper::kafka::auth::aws
