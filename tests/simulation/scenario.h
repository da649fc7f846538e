#pragma once

#include "tests/simulation/simulation.h"

// What the seed makes of the cluster, of the manifests, and of everybody else who uses the cluster.
namespace topickeeper::testing {

inline constexpr int broker_count = 4;
inline const std::string our_owner = "us";
inline const std::string second_owner = "them";
inline const std::string internal_topic = "__offsets";
inline const std::string protected_topic = "kept";
inline const std::string foreign_topic = "theirs";  // recorded for another owner

inline const ResourceKey foreign_quota{ResourceKind::quota, "users/theirs"};

// Others set only throttles that end in this, and none of ours does.
inline constexpr std::string_view foreign_throttle_mark = "77";

// The first cluster and the first commit.
void set_the_scene(World& world);

// Edits the manifests, harmlessly or not.
void commit(World& world);

// What the second owner applies: its own topic and quota, with pruning on.
std::shared_ptr<const Revision> second_owners_revision(World& world);

// Someone with Kafka's own tools changes one thing. `about` is a topic or broker to prefer.
void rival_acts(World& world, const ResourceKey& about = {});
void rival_changes_default(World& world);
void rival_throttles(World& world, const ResourceKey& resource);

// An operator pauses a topic, or everything, for a short while.
void pause_something(World& world);
void lift_pauses(World& world);

// A producer writes, creating its topic if need be, or a consumer comes or goes.
void client_acts(World& world, const ResourceKey& about = {});

ResourceKey any_quota_or_acl(SeededRandom& rng);
ResourceKey any_broker_or_default(SeededRandom& rng);
std::string any_retention(SeededRandom& rng);
std::string any_ordinary_topic(SeededRandom& rng);
Assignment any_assignment(SeededRandom& rng, int partitions, int replication_factor);

}  // namespace topickeeper::testing
