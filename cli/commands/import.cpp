#include "spec/import.h"

#include <filesystem>
#include <memory>

#include "base/text.h"
#include "cli/session.h"
#include "spec/export.h"
#include "spec/settings/resolve.h"

namespace topickeeper {
namespace {

struct ImportFlags {
  ClusterFlags cluster;
  std::vector<std::string> only;
  std::string out;
  bool split_by_owner = false;
};

struct Imported {
  Desired desired{};
  Settings settings{};
  ByName<std::string> store_entries{};
};

Result<Imported> import_from_cluster(Context& context, const ImportFlags& flags) {
  auto session = open_command_session(context, flags.cluster);
  if (!session) return fail(session.error());
  Imported imported{.settings = session->options.settings,
                    .store_entries = session->state.store_entries};
  Diagnostics warnings;
  auto desired = import_cluster(std::move(session->state), *session->connection.backend.reader,
                                imported.settings.store_topic, flags.only, warnings);
  if (!desired) return fail(desired.error());
  context.printer.diagnostics(warnings);
  imported.desired = std::move(*desired);
  return imported;
}

Result<Imported> import_from_files(const Context& context, const ImportFlags& flags) {
  Workspace workspace = open_workspace(flags.cluster.workspace);
  // The files to convert are no owner's manifests.
  settings_for(workspace.request.settings, workspace.request.cluster).owners.clear();
  Desired desired = import_manifests(load_desired(workspace), flags.only, workspace.diagnostics);
  context.printer.diagnostics(workspace.diagnostics);
  if (has_errors(workspace.diagnostics)) return fail("the manifests have errors");
  context.printer.message(cutover_advice(desired));
  return Imported{std::move(desired), workspace.settings};
}

Result<ByName<Desired>> files_by_owner(const Context& context, const ImportFlags& flags,
                                       const Imported& imported) {
  const Settings& settings = imported.settings;
  if (settings.owners.empty()) return fail("--split-by-owner needs 'owners' in topickeeper.yaml");
  Diagnostics warnings;
  ByName<Desired> files;
  for (auto& [name, part] :
       split_by_owner(imported.desired, settings, imported.store_entries, warnings))
    files[imported_manifest_path(name, settings.owners.at(name), flags.out)] = std::move(part);
  context.printer.diagnostics(warnings);
  return files;
}

Result<Exit> run_import(Context& context, const ImportFlags& flags) {
  const bool from_files = !flags.cluster.workspace.paths.empty();
  if (!from_files && !flags.cluster.workspace.selectors.empty())
    return fail("--selector goes with --from, since live topics have no labels");
  const auto imported =
      from_files ? import_from_files(context, flags) : import_from_cluster(context, flags);
  if (!imported) return fail(imported.error());
  if (flags.out.empty() && !flags.split_by_owner) {
    context.printer.result(to_manifest(imported->desired));
    return Exit::ok;
  }
  const Result<ByName<Desired>> files =
      flags.split_by_owner
          ? files_by_owner(context, flags, *imported)
          : ByName<Desired>{{std::filesystem::path(flags.out) / "topics.yaml", imported->desired}};
  if (auto written = files.and_then(write_imported_manifests); !written)
    return fail(written.error());
  for (const auto& [file, desired] : *files)
    context.printer.message(
        fmt::format("Wrote {} to {}.\n", describe_contents(desired), printable(file)));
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
  flags.push_back(
      {"--split-by-owner", "", "Write each owner's part to its manifests", &given->split_by_owner});
  return {"import", "Write a live cluster, or another tool's files, as manifests", flags,
          [given](Context& context) { return run_import(context, *given); }};
}

}  // namespace topickeeper
