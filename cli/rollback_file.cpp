#include "cli/rollback_file.h"

#include <filesystem>
#include <system_error>

#include "base/os/files.h"
#include "base/text.h"
#include "planner/commands/generate.h"

namespace topickeeper {

Result<void> save_rollback_file(const std::string& path, const Plan& plan, const Printer& printer) {
  std::error_code ignored;
  const bool exists = std::filesystem::is_regular_file(path, ignored);
  Diagnostics problems;
  ReassignmentTargets earlier;
  if (exists) earlier = load_reassignment_file(path, problems).targets;
  if (has_errors(problems)) earlier.clear();

  const ReassignmentTargets originals = rollback_targets(plan, earlier);
  if (originals.empty() || (exists && planned_targets(plan).empty())) {
    printer.message(fmt::format("No replicas move, so {} is not written.\n", printable(path)));
    return {};
  }
  const auto written = write_file(path, to_reassignment_file(originals));
  if (written) return {};
  return fail("{}; nothing was changed", written.error().message);
}

}  // namespace topickeeper
