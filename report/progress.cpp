#include "report/progress.h"

#include <algorithm>
#include <string>

#include <fmt/core.h>

#include "report/printer.h"

namespace topickeeper {
namespace {

// "[########------------] 4/10 actions".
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

}  // namespace

ProgressMeter::ProgressMeter(const Printer& printer, Mode mode)
    : printer_(printer),
      redraws_(mode == Mode::redraw),
      next_(Clock::now() + Duration(redraws_ ? 500 : 2000)) {}

ProgressMeter::~ProgressMeter() {
  if (drawn_) printer_.message("\r\x1b[K");
}

void ProgressMeter::show(const Progress& progress) {
  if (Clock::now() < next_) return;
  next_ = Clock::now() + Duration(redraws_ ? 100 : 10'000);
  drawn_ = redraws_;
  const std::string line = progress_line(progress);
  printer_.message(redraws_ ? "\r" + line + "\x1b[K" : line + "\n");
}

}  // namespace topickeeper
