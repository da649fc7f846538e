#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/clock.h"

namespace topickeeper {

class Printer;

struct Progress {
  int actions = 0;
  int actions_done = 0;
  int partitions = 0;  // to move
  int partitions_done = 0;
  std::optional<int64_t> bytes{};  // to copy, if sizes are known
  int64_t bytes_done = 0;
  std::optional<int64_t> bytes_per_second{};  // of late, over all brokers
  std::optional<std::string> notice{};        // what the moves are waiting for or holding back

  bool operator==(const Progress&) const = default;
};

// How long the rest of the copying takes at the recent rate, if anything is being copied.
std::optional<int64_t> seconds_left(const Progress& progress);

// "1.2 GiB/4.0 GiB, 48.0 MiB/s, 59s left", or as much of that as is known.
std::optional<std::string> copy_progress_text(const Progress& progress);

// Shows nothing for a short run. After that it redraws one line, or prints a line now and then.
// A notice is printed at once, on a line of its own, whenever it changes.
class ProgressMeter {
 public:
  enum class Mode { lines, redraw };

  ProgressMeter(const Printer& printer, Mode mode);
  ProgressMeter(const ProgressMeter&) = delete;
  ProgressMeter& operator=(const ProgressMeter&) = delete;
  ~ProgressMeter();

  void show(const Progress& progress);

 private:
  void erase_line();

  const Printer& printer_;
  bool redraws_;
  bool drawn_ = false;
  std::optional<std::string> notice_;
  Instant next_;
};

}  // namespace topickeeper
