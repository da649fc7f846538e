#pragma once

#include "tests/simulation/simulation.h"

// Generates the cluster, the manifests and the other users of the cluster from the seed.
namespace topickeeper::testing {

inline constexpr int broker_count = 4;
inline const std::string our_owner = "us";
inline const std::string second_owner = "them";
inline const std::string internal_topic = "__offsets";
inline const std::string protected_topic = "kept";
inline const std::string foreign_topic = "theirs";  // recorded for another owner

inline const ResourceKey foreign_quota{ResourceKind::quota, "users/theirs"};

// Every throttle that someone else sets ends in this, and none of ours does.
inline constexpr std::string_view foreign_throttle_mark = "77";

// Sets up the initial cluster and the first commit.
void set_up(Simulation& sim);

// Makes a random edit to the manifests, which may be unsafe.
void commit(Simulation& sim);

// The second owner declares its own topic and quota, with pruning on, and may drain a broker.
void commit_as_second_owner(Simulation& sim);
// Two owners' drains could undo each other for ever.
void end_second_owners_drain(Simulation& sim);

// A concurrent writer changes one thing with Kafka's own tools, preferably `about`.
void write_concurrently(Simulation& sim, const ResourceKey& about = {});
void change_default_concurrently(Simulation& sim);
void throttle_concurrently(Simulation& sim, const ResourceKey& resource);

// An operator pauses a topic, or everything, for a short while.
void pause_something(Simulation& sim);
void lift_pauses(Simulation& sim);

// A producer writes, creating its topic if need be, or a consumer comes or goes.
void run_client(Simulation& sim, const ResourceKey& about = {});

ResourceKey any_quota_or_acl(SeededRandom& rng);
ResourceKey any_broker_or_default(SeededRandom& rng);
std::string any_retention(SeededRandom& rng);
std::string any_ordinary_topic(SeededRandom& rng);
Assignment any_assignment(SeededRandom& rng, int partitions, int replication_factor);

}  // namespace topickeeper::testing
