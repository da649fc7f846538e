#pragma once

#include <memory>
#include <string>

#include "cluster/coordination.h"

namespace topickeeper {

// Elects through the Kubernetes Lease "[NAMESPACE/]NAME", with the pod's service account.
// `account_folder` holds its token, ca.crt and namespace; empty means where Kubernetes mounts them.
Result<std::unique_ptr<Election>> elect_by_lease(const std::string& lease,
                                                 const std::string& account_folder,
                                                 WakeCallback wake);

}  // namespace topickeeper
