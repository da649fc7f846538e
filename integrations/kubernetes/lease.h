#pragma once

#include <memory>
#include <string>

#include "cluster/coordination.h"

namespace topickeeper {

// Elects a leader with the Kubernetes Lease "[NAMESPACE/]NAME", as the pod's service account.
// `account_folder` holds the account's token, ca.crt and namespace. If it is empty, the folder that
// Kubernetes mounts is used.
Result<std::unique_ptr<Election>> elect_by_lease(const std::string& lease,
                                                 const std::string& account_folder,
                                                 WakeCallback wake);

}  // namespace topickeeper
