#include "cluster/snapshot/snapshot.h"

#include <memory>

#include "base/os/files.h"
#include "cli/session.h"

namespace topickeeper {
namespace {

struct SnapshotFlags {
  ClusterFlags cluster;
  LoadFlags load;
  std::string out;
};

Result<Exit> run_snapshot(Context& context, const SnapshotFlags& flags) {
  const auto sources = flags.load.read(context.printer);
  if (!sources) return fail(sources.error());
  auto session = open_command_session(context, flags.cluster);
  if (!session) return fail(session.error());
  if (auto added = session->add_figures(*sources); !added) return fail(added.error());
  const int64_t now = epoch_ms(std::chrono::system_clock::now());
  auto snapshot = take_snapshot(session->connection.backend, std::move(session->state), now);
  if (!snapshot) return fail(snapshot.error());
  snapshot->cluster_name = flags.cluster.workspace.cluster;
  if (!flags.out.empty())
    return write_file(flags.out, encode(*snapshot)).map([] { return Exit::ok; });
  context.printer.result(encode(*snapshot));
  return Exit::ok;
}

}  // namespace

Command snapshot_command() {
  const auto given = std::make_shared<SnapshotFlags>();
  Flags flags = {{"--out", "FILE", "Write it here instead of to standard output", &given->out}};
  given->cluster.workspace.declare_settings(flags);
  given->cluster.connection.declare(flags);
  given->load.declare(flags, "not at all");
  return {"snapshot", "Save the cluster's state, without secrets, for plan --snapshot", flags,
          [given](Context& context) { return run_snapshot(context, *given); }};
}

}  // namespace topickeeper
