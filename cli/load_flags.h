#pragma once

#include <optional>
#include <string>

#include "base/clock.h"
#include "base/result.h"
#include "cli/flag.h"
#include "cluster/load.h"
#include "report/printer.h"

namespace topickeeper {

// Where capacities and traffic come from.
struct LoadSources {
  LoadFigures from_file{};
  std::optional<Duration> sample{};
};

struct LoadFlags {
  std::string sample{};
  std::string file{};

  void declare_file(Flags& flags);
  void declare(Flags& flags, const std::string& default_sample);

  // Prints the problems in the file.
  Result<LoadSources> read(const Printer& printer) const;
};

}  // namespace topickeeper
