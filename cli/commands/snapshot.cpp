#include "cluster/snapshot/snapshot.h"

#include <memory>

#include "base/os/files.h"
#include "cli/planning.h"
#include "cli/terminal.h"

namespace topickeeper {
namespace {

struct SnapshotFlags {
  ClusterFlags cluster;
  std::string out;
};

Result<Exit> run_snapshot(const SnapshotFlags& flags) {
  const int64_t now = epoch_ms(std::chrono::system_clock::now());
  auto read = read_for_command(flags.cluster);
  if (!read) return fail(read.error());
  auto snapshot = take_snapshot(read->connection.backend, std::move(read->state), now);
  if (!snapshot) return fail(snapshot.error());
  snapshot->cluster_name = flags.cluster.workspace.cluster;
  if (!flags.out.empty())
    return write_file(flags.out, encode(*snapshot)).map([] { return Exit::ok; });
  print_result(encode(*snapshot));
  return Exit::ok;
}

}  // namespace

Command snapshot_command() {
  const auto given = std::make_shared<SnapshotFlags>();
  Flags flags = {{"--out", "FILE", "Write it here instead of to standard output", &given->out}};
  given->cluster.workspace.declare_settings(flags);
  given->cluster.connection.declare(flags);
  return {"snapshot", "Save the cluster's state, without secrets, for plan --snapshot", flags,
          [given] { return run_snapshot(*given); }};
}

}  // namespace topickeeper
