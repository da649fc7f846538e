#include "cli/output.h"

#include <algorithm>

#include "base/text.h"
#include "cli/terminal.h"
#include "report/json.h"
#include "report/text.h"

namespace topickeeper {

void OutputFlags::declare(Flags& flags) {
  flags.push_back({"--output", "FORMAT", "text (default) or json", &name, true});
}

Result<Format> OutputFlags::format() const {
  if (name == "text") return Format::text;
  if (name == "json") return Format::json;
  return fail("--output must be text or json, not '{}'", name);
}

void print_plan(const Plan& plan, Format format) {
  print_result(format == Format::json ? plan_json(plan) : plan_text(plan, result_style()));
}

Result<void> report_diagnostics(const Diagnostics& diagnostics, Format format) {
  print_diagnostics(diagnostics);
  const auto errors = std::ranges::count(diagnostics, Severity::error, &Diagnostic::severity);
  if (errors == 0) return {};
  if (format == Format::json) print_result(diagnostics_json(diagnostics));
  return fail("found {}; nothing was planned or changed", counted(errors, "error"));
}

}  // namespace topickeeper
