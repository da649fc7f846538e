#pragma once

#include <cstdint>
#include <map>

#include "cluster/state.h"
#include "cluster/writes.h"

// A broker's room counts every copy that it will receive, and none that it will give up. So it
// stays within its limit in whatever order the moves run, and even if only some of them do.
namespace topickeeper {

// The bytes that each broker may still take, which is negative if it is past its limit already. A
// broker whose capacity is unknown is left out.
using DiskRoom = std::map<BrokerId, int64_t>;

// The most bytes that each broker may hold.
std::map<BrokerId, int64_t> disk_limits(const State& state, double max_use);

// What is left once the reassignments that Kafka is running have finished.
DiskRoom disk_room(const State& state, double max_use);

// Takes away what the move has yet to copy.
void reserve_room(const std::string& topic, const Move& move, const State& state, DiskRoom& room);

}  // namespace topickeeper
