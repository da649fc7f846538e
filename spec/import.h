#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cluster/ports.h"
#include "spec/desired.h"
#include "spec/settings/settings.h"

namespace topickeeper {

// Declares the topics in `state`, and the quotas, broker configs and ACLs that `reader` finds. If
// there are globs in `only`, it declares just the topics that match.
Result<Desired> import_cluster(State state, Reader& reader, std::string_view store_topic,
                               std::span<const std::string> only, Diagnostics& warnings);

// The same for manifests in another format. Warns about what a native manifest cannot express.
Desired import_manifests(Desired desired, std::span<const std::string> only, Diagnostics& warnings);

// Gives each resource to the owner that the store names, or else to the one whose boundary has it,
// or else to an admin. Warns about what no owner may declare. Every owner is in the result.
ByName<Desired> split_by_owner(const Desired& desired, const Settings& settings,
                               const ByName<std::string>& store_entries, Diagnostics& warnings);

// Where an owner's imported manifest goes: to its `manifests`, unless those are outside `folder`.
std::string imported_manifest_path(const std::string& name, const Owner& owner,
                                   const std::string& folder);

// The keys are paths. Writes nothing if it would replace a file that has other content.
Result<void> write_imported_manifests(const ByName<Desired>& files);

// Instructions for removing the Kubernetes resources that declared these topics, without their
// operator deleting the topics. Empty if no topic came from such a resource.
std::string cutover_advice(const Desired& desired);

}  // namespace topickeeper
