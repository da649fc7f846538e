#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cluster/config/catalogue.h"
#include "cluster/writes.h"

// What each release of Kafka accepts. It matters over ZooKeeper, where no broker checks a write,
// and where one that a broker cannot parse stops it at its next start.
namespace topickeeper {

// The releases that a write has to suit.
struct ReleaseRange {
  KafkaVersion oldest;
  KafkaVersion newest;
  std::string reason{};  // for `oldest`, as a hint
};

// `stated` is believed, unless the brokers show otherwise. `also` can only widen the span.
ReleaseRange release_range_for(const ReleaseBounds& seen, std::optional<KafkaVersion> stated,
                               std::optional<KafkaVersion> also = {});

// Fails for releases that topickeeper writes nothing to.
Result<void> check_supported(const ReleaseRange& releases);

// Why turning `before` into `after`, the config of any resource, does not suit the releases. New
// and changed values must fit. Kept ones of a topic need only parse, and kept unknown keys pass.
// `vendor_keys` are globs of topic configs that pass unchecked.
std::vector<ConfigProblem> check_unvalidated_write(const ResourceKey& resource,
                                                   const ConfigMap& before, const ConfigMap& after,
                                                   const ReleaseRange& releases,
                                                   std::span<const std::string> vendor_keys = {});

}  // namespace topickeeper
