#pragma once

#include <map>
#include <tuple>

#include "cluster/model.h"
#include "cluster/store/entries.h"

namespace topickeeper::testing {

// What the checks know about a move entry that is in the store.
struct WrittenEntry {
  std::string topic{};
  MoveEntry entry{};
  Instant claimed{};     // when its runner last wrote it
  int64_t sequence = 0;  // of the last write
  int rate_from = 0;     // the process that last changed its rate
  bool may_reduce = false;
};

// The last reassignment that anyone started on one partition.
struct StartedMove {
  Move move{};
  TopicIdentity identity{};
  Instant at{};
  std::optional<std::string> entry{};  // the name of its entry, if topickeeper started it
  int64_t highest_rate = 0;            // that it has been given; 0 is unlimited
  Replicas began_on{};  // differs from `move.from` if that came from a read that lagged
};

struct MoveHistory {
  ByName<WrittenEntry> entries;
  std::map<std::pair<std::string, int>, StartedMove> started;  // by topic and partition
  // The topic, partition and recorded replicas of each move that has been cancelled.
  std::set<std::tuple<std::string, int, Replicas>> cancelled_from;
  ByName<int64_t> alive_from;  // by runner: the sequence at which its heartbeat last began
  std::map<BrokerId, Instant> broker_returned;
  ByName<Instant> throttle_entry_written;
};

}  // namespace topickeeper::testing
