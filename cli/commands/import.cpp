#include "spec/import.h"

#include <memory>

#include "base/text.h"
#include "cli/session.h"
#include "spec/export.h"

namespace topickeeper {
namespace {

struct ImportFlags {
  ClusterFlags cluster;
  std::vector<std::string> only;
  std::string out;
};

Result<Desired> import_from_cluster(Context& context, const ImportFlags& flags) {
  auto session = open_command_session(context, flags.cluster);
  if (!session) return fail(session.error());
  Diagnostics warnings;
  auto desired = import_cluster(std::move(session->state), *session->connection.backend.reader,
                                session->options.settings.store_topic, flags.only, warnings);
  if (desired) context.printer.diagnostics(warnings);
  return desired;
}

Result<Desired> import_from_files(const Context& context, const ImportFlags& flags) {
  Workspace workspace = open_workspace(flags.cluster.workspace);
  Desired desired = import_manifests(load_desired(workspace), flags.only, workspace.diagnostics);
  context.printer.diagnostics(workspace.diagnostics);
  if (has_errors(workspace.diagnostics)) return fail("the manifests have errors");
  context.printer.message(cutover_advice(desired));
  return desired;
}

Result<Exit> run_import(Context& context, const ImportFlags& flags) {
  const bool from_files = !flags.cluster.workspace.paths.empty();
  if (!from_files && !flags.cluster.workspace.selectors.empty())
    return fail("--selector goes with --from, since live topics have no labels");
  const auto desired =
      from_files ? import_from_files(context, flags) : import_from_cluster(context, flags);
  if (!desired) return fail(desired.error());
  if (flags.out.empty()) {
    context.printer.result(to_manifest(*desired));
    return Exit::ok;
  }
  const auto file = write_imported_manifest(flags.out, *desired);
  if (!file) return fail(file.error());
  context.printer.message(
      fmt::format("Wrote {} to {}.\n", describe_contents(*desired), printable(*file)));
  return Exit::ok;
}

}  // namespace

Command import_command() {
  const auto given = std::make_shared<ImportFlags>();
  Flags flags;
  given->cluster.workspace.declare_settings(flags);
  given->cluster.connection.declare(flags);
  flags.push_back(
      excluding({"--from", "PATH", "Convert these manifests, with no cluster (repeatable)",
                 &given->cluster.workspace.paths},
                {"--zookeeper", "--bootstrap-server"}));
  given->cluster.workspace.declare_selector(flags);
  flags.push_back({"--only", "GLOB",
                   "Import only the topics that match, and nothing else (repeatable)",
                   &given->only});
  flags.push_back(
      {"--out", "DIR", "Write DIR/topics.yaml instead of standard output", &given->out});
  return {"import", "Write a live cluster, or another tool's files, as manifests", flags,
          [given](Context& context) { return run_import(context, *given); }};
}

}  // namespace topickeeper
