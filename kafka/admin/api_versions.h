#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "cluster/config/version.h"
#include "cluster/features.h"
#include "kafka/wire/codec.h"

// What can be inferred from a broker's ApiVersions response.
namespace topickeeper::kafka {

// The oldest and newest version of each API, by API key.
using ApiVersionRanges = std::map<int16_t, std::pair<int16_t, int16_t>>;

// The newest version that both sides know.
std::optional<int16_t> common_version(const ApiVersionRanges& apis, const wire::Api& api);

// If there is no such version, an error that names the request and the release that has it.
std::optional<Error> why_unsupported(const ApiVersionRanges& apis, const wire::Api& api);

// The features whose requests the broker lacks.
std::map<Feature, Error> missing_features(const ApiVersionRanges& apis);

// The feature release of a broker that uses ZooKeeper. It gives 2.8.0 for 2.8.2, because bug-fix
// releases do not change the protocol.
KafkaVersion infer_release(const ApiVersionRanges& apis);

bool uses_zookeeper(const ApiVersionRanges& apis);

// Whether any producer that may write to a topic may do so idempotently.
bool allows_idempotence(const ApiVersionRanges& apis);

// Whether the broker runs Kafka 4.3 or later, whose log directories can be cordoned.
bool is_at_least_4_3(const ApiVersionRanges& apis);

}  // namespace topickeeper::kafka
