#pragma once

#include <algorithm>
#include <utility>

#include "base/clock.h"

namespace topickeeper {

// A wait that grows while nothing happens.
class Pace {
 public:
  // The default suits stepping an executor.
  explicit Pace(Duration shortest = Duration(10), Duration longest = Duration(500))
      : shortest_(shortest), longest_(longest), next_(shortest) {}

  Duration rest(bool progressed) {
    if (progressed) next_ = shortest_;
    return progressed ? Duration(0) : std::exchange(next_, std::min(next_ * 2, longest_));
  }

 private:
  Duration shortest_;
  Duration longest_;
  Duration next_;
};

}  // namespace topickeeper
