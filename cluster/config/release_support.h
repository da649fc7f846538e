#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cluster/config/catalogue.h"
#include "cluster/writes.h"

// What each release of Kafka accepts. This matters over ZooKeeper, where no broker validates a
// write. A value that a broker cannot parse stops that broker at its next start.
namespace topickeeper {

// The releases that a write must be valid for.
struct ReleaseRange {
  KafkaVersion oldest;
  KafkaVersion newest;
  std::string reason{};  // where `oldest` comes from; shown as the hint of an error
};

// Trusts the `configured` release unless the brokers prove it wrong. The repository's setting can
// only widen the range, which makes the checks stricter.
ReleaseRange release_range_for(const ReleaseBounds& observed,
                               std::optional<KafkaVersion> configured,
                               std::optional<KafkaVersion> from_repository = {});

// Fails if the range includes a release that is too old for topickeeper to write to.
Result<void> check_supported(const ReleaseRange& releases);

// Checks a change to any resource's config against the releases. New and changed values must be
// valid in all of them. A topic's unchanged values only need to parse, and its unchanged unknown
// keys are accepted. Topic configs that match a glob in `vendor_keys` are not checked.
std::vector<ConfigProblem> check_unvalidated_write(const ResourceKey& resource,
                                                   const ConfigMap& before, const ConfigMap& after,
                                                   const ReleaseRange& releases,
                                                   std::span<const std::string> vendor_keys = {});

}  // namespace topickeeper
