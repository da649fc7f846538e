#include "report/progress.h"

#include <algorithm>

#include <fmt/core.h>

namespace topickeeper {

std::string progress_line(const Progress& progress) {
  constexpr int width = 24;
  const int filled = width * (progress.actions_done + progress.partitions_done) /
                     std::max(progress.actions + progress.partitions, 1);
  std::string line =
      fmt::format("[{}{}] {}/{} actions", std::string(filled, '#'),
                  std::string(width - filled, '-'), progress.actions_done, progress.actions);
  if (progress.partitions > 0) {
    line += fmt::format(", {}/{} partitions moved", progress.partitions_done, progress.partitions);
  }
  return line;
}

}  // namespace topickeeper
