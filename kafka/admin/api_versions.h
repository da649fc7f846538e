#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "cluster/config/version.h"

// What a broker's reply to ApiVersions gives away.
namespace topickeeper::kafka {

// The oldest and newest version of each request, by key.
using ApiVersionRanges = std::map<int16_t, std::pair<int16_t, int16_t>>;

// The feature release of a broker that uses ZooKeeper: 2.8.0 for 2.8.2, since bug-fix releases
// speak the same protocol.
KafkaVersion infer_release(const ApiVersionRanges& apis);

bool uses_zookeeper(const ApiVersionRanges& apis);

}  // namespace topickeeper::kafka
