#pragma once

#include <optional>

#include "base/clock.h"
#include "cluster/ports.h"

namespace topickeeper {

// Bytes in are the growth of a partition's end offset, times the bytes that it holds for each
// offset. Its growth in size would not do, since retention deletes segments meanwhile. Bytes out
// are that, times the groups whose commits on the topic have advanced.
class TrafficMeter {
 public:
  // Returns the traffic since the sample before, or nothing for the first.
  std::optional<ByName<TopicTraffic>> sample(Inspector& inspector, const State& state, Instant now);

  std::optional<Instant> last_sampled() const { return last_sampled_; }

 private:
  OffsetSample last_;
  std::optional<Instant> last_sampled_;
};

}  // namespace topickeeper
