#include <memory>

#include "base/lookup.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "cli/workspace.h"
#include "report/json.h"

namespace topickeeper {
namespace {

struct ValidateFlags {
  WorkspaceFlags workspace;
  OutputFlags output;
};

Result<Exit> run_validate(const ValidateFlags& flags) {
  const auto format = flags.output.format();
  if (!format) return fail(format.error());
  Workspace workspace = open_workspace(flags.workspace);
  workspace.request.check_every_cluster = true;
  const Desired desired = load_desired(workspace);
  const bool valid = !has_errors(workspace.diagnostics);
  if (*format == Format::json) {
    print_result(validation_json(desired, workspace.diagnostics));
  } else {
    print_diagnostics(workspace.diagnostics);
    if (valid)
      print_result(fmt::format("Valid: {}.\n", counted(count_of(desired.topics), "topic")));
  }
  return valid ? Exit::ok : Exit::error;
}

}  // namespace

Command validate_command() {
  const auto given = std::make_shared<ValidateFlags>();
  Flags flags;
  given->workspace.declare_paths(flags);
  given->workspace.declare_settings(flags);
  given->output.declare(flags);
  return {"validate", "Check manifests, with no cluster", flags,
          [given] { return run_validate(*given); }};
}

}  // namespace topickeeper
