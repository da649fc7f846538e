#pragma once

#include "spec/owners/load.h"

namespace topickeeper {

// Makes one `Desired` of all owners' manifests. This is where the boundary is enforced: whatever
// an owner may not declare goes to `Desired::rejected`, so no later step sees it.
//
// The errors in an owner's manifests go to `Desired::owners`. Those in the result's diagnostics
// concern the whole run.
LoadResult combine_owners(ByName<OwnerManifests>&& manifests, const LoadRequest& request,
                          const Settings& settings);

}  // namespace topickeeper
