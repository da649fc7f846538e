#pragma once

#include <string>

namespace topickeeper {

struct Progress {
  int actions = 0;
  int actions_done = 0;
  int partitions = 0;  // to move
  int partitions_done = 0;

  bool operator==(const Progress&) const = default;
};

// "[########------------] 4/10 actions".
std::string progress_line(const Progress& progress);

}  // namespace topickeeper
