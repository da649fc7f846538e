#include "report/progress.h"

#include <algorithm>

#include <fmt/core.h>

namespace topickeeper {

std::string progress_line(const Progress& progress) {
  constexpr int width = 24;
  const int filled = width * progress.actions_done / std::max(progress.actions, 1);
  return fmt::format("[{}{}] {}/{} actions", std::string(filled, '#'),
                     std::string(width - filled, '-'), progress.actions_done, progress.actions);
}

}  // namespace topickeeper
