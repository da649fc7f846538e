#include "report/progress.h"

#include <algorithm>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "report/printer.h"

namespace topickeeper {
namespace {

std::string progress_bar(int64_t done, int64_t whole, int64_t width) {
  const int64_t filled = std::clamp<int64_t>(width * done / std::max<int64_t>(whole, 1), 0, width);
  return fmt::format("[{}{}]", std::string(filled, '#'), std::string(width - filled, '-'));
}

// "[########------------] 4/10 actions".
std::string progress_line(const Progress& progress) {
  std::string line = fmt::format("{} {}/{} actions",
                                 progress_bar(progress.actions_done + progress.partitions_done,
                                              progress.actions + progress.partitions, 24),
                                 progress.actions_done, progress.actions);
  if (progress.partitions > 0) {
    line += fmt::format(", {}/{} partitions moved", progress.partitions_done, progress.partitions);
  }
  if (const auto copying = copy_progress_text(progress)) line += ", " + *copying;
  return line;
}

// A line that wraps cannot be redrawn, so this one fits into 80 columns.
std::string short_progress_line(const Progress& progress) {
  const auto copying = copy_progress_text(progress);
  if (!copying) return progress_line(progress);
  return fmt::format("{} {}/{} partitions, {}",
                     progress_bar(progress.bytes_done, progress.bytes.value_or(0), 8),
                     progress.partitions_done, progress.partitions, *copying);
}

}  // namespace

std::optional<int64_t> seconds_left(const Progress& progress) {
  const int64_t left = progress.bytes.value_or(0) - progress.bytes_done;
  const int64_t rate = progress.bytes_per_second.value_or(0);
  if (left <= 0 || rate <= 0) return std::nullopt;
  return (left + rate - 1) / rate;
}

std::optional<std::string> copy_progress_text(const Progress& progress) {
  if (!progress.bytes) return std::nullopt;
  std::string text =
      fmt::format("{}/{}", rough_size(progress.bytes_done), rough_size(*progress.bytes));
  if (progress.bytes_per_second)
    text += fmt::format(", {}/s", rough_size(*progress.bytes_per_second));
  if (const auto seconds = seconds_left(progress))
    text += fmt::format(", {} left", rough_duration(1000 * *seconds));
  return text;
}

ProgressMeter::ProgressMeter(const Printer& printer, Mode mode)
    : printer_(printer),
      redraws_(mode == Mode::redraw),
      next_(Clock::now() + Duration(redraws_ ? 500 : 2000)) {}

ProgressMeter::~ProgressMeter() { erase_line(); }

void ProgressMeter::erase_line() {
  if (std::exchange(drawn_, false)) printer_.message("\r\x1b[K");
}

void ProgressMeter::show(const Progress& progress) {
  if (std::exchange(notice_, progress.notice) != progress.notice && progress.notice) {
    erase_line();
    printer_.message(fmt::format("note: {}\n", printable(*progress.notice)));
  }
  if (Clock::now() < next_) return;
  next_ = Clock::now() + Duration(redraws_ ? 100 : 10'000);
  drawn_ = redraws_;
  printer_.message(redraws_ ? "\r" + short_progress_line(progress) + "\x1b[K"
                            : progress_line(progress) + "\n");
}

}  // namespace topickeeper
