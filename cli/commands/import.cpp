#include <array>
#include <filesystem>
#include <memory>

#include "base/lookup.h"
#include "base/os/files.h"
#include "base/text.h"
#include "cli/connection.h"
#include "cli/terminal.h"
#include "cli/workspace.h"
#include "cluster/resources/entities.h"
#include "spec/cutover_advice.h"
#include "spec/export.h"

namespace topickeeper {
namespace {

struct ImportFlags {
  WorkspaceFlags workspace;
  ConnectionFlags connection;
  std::vector<std::string> only;
  std::string out;
};

Result<std::vector<EntitySpec>> import_entities(Reader& reader, Diagnostics& warnings) {
  const std::array kinds = {all_of_kind(ResourceKind::quota), all_of_kind(ResourceKind::broker),
                            all_of_kind(ResourceKind::acl)};
  auto state = reader.read_resources(kinds);
  if (!state) return fail(state.error());
  // A cluster without an authorizer has no ACLs to miss.
  std::erase_if(state->configs, [](const auto& read) {
    return !read.second && read.second.error().message == no_authorizer;
  });
  for (const std::string& what : reader.list_undeclarable())
    warnings.push_back({Severity::warning, {}, printable("left out: " + what)});
  return declare_live_entities(state->configs, warnings);
}

Result<Desired> declare_cluster(const ImportFlags& flags) {
  const auto settings = settings_alone(flags.workspace);
  if (!settings) return fail(settings.error());
  const auto connection = open_connection(flags.connection, *settings);
  if (!connection) return fail(connection.error());
  auto state = read_pinned_cluster(*connection->backend.reader, *settings);
  if (!state) return fail(state.error());
  std::erase_if(state->topics, [&](const auto& topic) {
    return !flags.only.empty() && !matches_any_glob(flags.only, topic.first);
  });
  Diagnostics warnings;
  if (state->write_block) warnings.push_back({Severity::warning, {}, state->write_block->message});
  Desired desired = declare_live_topics(state->topics, settings->store_topic, warnings);
  if (flags.only.empty()) {
    auto entities = import_entities(*connection->backend.reader, warnings);
    if (!entities) return fail(entities.error());
    desired.entities = std::move(*entities);
  }
  print_diagnostics(warnings);
  return desired;
}

Result<Desired> convert_manifests(const ImportFlags& flags) {
  Workspace workspace = open_workspace(flags.workspace);
  Desired desired = load_desired(workspace);
  // A manifest without 'topics' spares them all.
  const bool lists_no_topics =
      desired.topics.empty() && contains(desired.never_pruned, all_topics_glob);
  if (!desired.never_pruned.empty() && !lists_no_topics) {
    workspace.diagnostics.push_back(
        {Severity::warning,
         {},
         printable(fmt::format("a manifest cannot spare {} from pruning",
                               join(desired.never_pruned, ", "))),
         "list them under protect in topickeeper.yaml"});
  }
  print_diagnostics(workspace.diagnostics);
  if (has_errors(workspace.diagnostics)) return fail("the manifests have errors");
  std::erase_if(desired.topics, [&](const TopicSpec& topic) {
    return !flags.only.empty() && !matches_any_glob(flags.only, topic.name);
  });
  if (!flags.only.empty()) desired.entities.clear();
  print_message(cutover_advice(desired));
  return desired;
}

Result<void> write_manifest(const std::filesystem::path& folder, const Desired& desired) {
  const std::filesystem::path file = folder / "topics.yaml";
  const std::string manifest = to_manifest(desired);
  std::error_code problem;
  if (std::filesystem::exists(file, problem) &&
      read_file(file, manifest.size()).value_or("") != manifest) {
    return fail(Error{fmt::format("{} already exists, and was left as it is", file.string()),
                      "remove it, or choose another folder"});
  }
  std::filesystem::create_directories(folder, problem);
  if (problem) return fail("cannot create {}: {}", folder.string(), problem.message());
  return write_file(file, manifest).map([&] {
    print_message(
        fmt::format("Wrote {} to {}.\n", describe_contents(desired), printable(file.string())));
  });
}

Result<Exit> run_import(const ImportFlags& flags) {
  const bool from_files = !flags.workspace.paths.empty();
  if (!from_files && !flags.workspace.selectors.empty())
    return fail("--selector goes with --from, since live topics have no labels");
  const auto desired = from_files ? convert_manifests(flags) : declare_cluster(flags);
  if (!desired) return fail(desired.error());
  if (!flags.out.empty()) return write_manifest(flags.out, *desired).map([] { return Exit::ok; });
  print_result(to_manifest(*desired));
  return Exit::ok;
}

}  // namespace

Command import_command() {
  const auto given = std::make_shared<ImportFlags>();
  Flags flags;
  given->workspace.declare_settings(flags);
  given->connection.declare(flags);
  flags.push_back({"--from",
                   "PATH",
                   "Convert these manifests, with no cluster (repeatable)",
                   &given->workspace.paths,
                   false,
                   "",
                   {"--zookeeper", "--bootstrap-server"}});
  given->workspace.declare_selector(flags);
  flags.push_back({"--only", "GLOB",
                   "Import only the topics that match, and nothing else (repeatable)",
                   &given->only});
  flags.push_back(
      {"--out", "DIR", "Write DIR/topics.yaml instead of standard output", &given->out});
  return {"import", "Write a live cluster, or another tool's files, as manifests", flags,
          [given] { return run_import(*given); }};
}

}  // namespace topickeeper
