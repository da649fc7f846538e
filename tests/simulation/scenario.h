#pragma once

#include "tests/simulation/world.h"

// What the seed makes of the cluster, of the manifests, and of everybody else who uses the cluster.
namespace topickeeper::testing {

inline constexpr int broker_count = 4;
inline const std::string our_owner = "us";
inline const std::string internal_topic = "__offsets";
inline const std::string protected_topic = "kept";
inline const std::string foreign_topic = "theirs";  // recorded for another owner

// Others set only throttles that end in this, and none of ours does.
inline constexpr std::string_view foreign_throttle_mark = "77";

// The first cluster and the first commit.
void set_the_scene(World& world);

// Edits the manifests, harmlessly or not.
void commit(World& world);

// Someone with Kafka's own tools changes one thing. `about` is a topic or broker to prefer.
void rival_acts(World& world, const ResourceKey& about = {});
void rival_throttles(World& world, const ResourceKey& resource);

// A producer writes, creating its topic if need be, or a consumer comes or goes.
void client_acts(World& world, const ResourceKey& about = {});

std::string any_ordinary_topic(Dice& dice);
Assignment any_assignment(Dice& dice, int partitions, int replication_factor);

}  // namespace topickeeper::testing
