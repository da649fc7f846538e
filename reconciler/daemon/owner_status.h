#pragma once

#include <vector>

#include "reconciler/source/source.h"
#include "report/status/status.h"

namespace topickeeper {

ByName<int> count_topics_by_owner(const Desired& desired);

// The revision's selected owners, with their parts of `status`. That still has the owners of the
// pass before.
std::vector<OwnerStatus> owner_statuses(const Revision& revision,
                                        const ByName<int>& topics_by_owner,
                                        const DaemonStatus& status);

}  // namespace topickeeper
