#include "planner/placement/disk_room.h"

#include "base/lookup.h"

namespace topickeeper {

std::map<BrokerId, int64_t> disk_limits(const State& state, double max_use) {
  std::map<BrokerId, int64_t> limits;
  for (const auto& [id, reported] : state.disks) {
    if (const auto limit = state.disk_of(id)->limit(max_use)) limits[id] = *limit;
  }
  return limits;
}

DiskRoom disk_room(const State& state, double max_use) {
  DiskRoom room = disk_limits(state, max_use);
  if (room.empty()) return room;
  for (auto& [id, left] : room) left -= state.disks.at(id).bytes;
  for (const auto& [name, topic] : state.topics) {
    for (const auto& [partition, target] : topic.moving)
      reserve_room(name, {.partition = partition, .to = target}, state, room);
  }
  return room;
}

void reserve_room(const std::string& topic, const Move& move, const State& state, DiskRoom& room) {
  const auto bytes = state.bytes_of(topic, move.partition);
  if (!bytes) return;
  for (const BrokerId id : move.added()) {
    if (int64_t* left = find_in(room, id))
      *left -= *bytes - value_in(state.sizes.at(topic)[move.partition], id).value_or(0);
  }
}

}  // namespace topickeeper
