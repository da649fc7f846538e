#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cluster/ports.h"
#include "spec/desired.h"

namespace topickeeper {

// Declares the topics in `state`, and the quotas, broker configs and ACLs that `reader` finds. If
// there are globs in `only`, it declares just the topics that match.
Result<Desired> import_cluster(State state, Reader& reader, std::string_view store_topic,
                               std::span<const std::string> only, Diagnostics& warnings);

// The same for manifests in another format. Warns about what a native manifest cannot express.
Desired import_manifests(Desired desired, std::span<const std::string> only, Diagnostics& warnings);

// Writes topics.yaml in `folder`, and returns its path. Never replaces a file with other content.
Result<std::string> write_imported_manifest(const std::string& folder, const Desired& desired);

// Instructions for removing the Kubernetes resources that declared these topics, without their
// operator deleting the topics. Empty if no topic came from such a resource.
std::string cutover_advice(const Desired& desired);

}  // namespace topickeeper
