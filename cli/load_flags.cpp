#include "cli/load_flags.h"

#include "cli/common_flags.h"
#include "spec/load_file.h"

namespace topickeeper {

void LoadFlags::declare_file(Flags& flags) {
  flags.push_back(with_variable(
      {"--load-file", "FILE", "Capacities and traffic from your own monitoring", &file}));
}

void LoadFlags::declare(Flags& flags, const std::string& default_sample) {
  flags.push_back(with_variable(
      {"--sample", "DURATION",
       fmt::format("How long to measure traffic (default: {})", default_sample), &sample}));
  declare_file(flags);
}

Result<LoadSources> LoadFlags::read(const Printer& printer) const {
  LoadSources sources;
  if (!sample.empty()) {
    const auto duration = parse_duration_flag("--sample", sample);
    if (!duration) return fail(duration.error());
    sources.sample = *duration;
  }
  if (file.empty()) return sources;
  Diagnostics diagnostics;
  sources.from_file = read_load_file(file, diagnostics);
  printer.diagnostics(diagnostics);
  if (has_errors(diagnostics)) return fail("the load file cannot be used");
  return sources;
}

}  // namespace topickeeper
