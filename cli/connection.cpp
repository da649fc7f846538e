#include "cli/connection.h"

#include <algorithm>

#include "base/os/files.h"
#include "base/text.h"
#include "base/text_decoding.h"
#include "cli/zookeeper_credentials.h"
#include "cluster/snapshot/snapshot.h"
#include "zk/consumers/old_consumers.h"
#include "zk/coordination/coordination.h"
#include "zk/read/reader.h"
#include "zk/write/writer.h"

namespace topickeeper {
namespace {

Result<void> add_zookeeper_ports(const ConnectRequest& request, const Environment& environment,
                                 ClusterConnection& connection) {
  const auto address = zk::parse_address(request.zookeeper);
  if (!address) return fail(address.error());
  const auto credentials = load_zookeeper_credentials(request.zookeeper_files, environment);
  if (!credentials) return fail(credentials.error());
  const auto current = [files = *credentials] {
    [[maybe_unused]] const auto reloaded = files->reload();  // the daemon reports a failure
    return files->current();
  };
  connection.reload_credentials = [files = *credentials, brokers = connection.brokers.security] {
    Result<void> reloaded = brokers->reload();
    return files->reload().and_then([&] { return reloaded; });
  };
  const zk::ConnectOptions options{*address, current, request.timeout};
  const auto client = std::make_shared<zk::Client>(options);
  const auto writer = std::make_shared<zk::ZooKeeperWriter>(client);
  const auto inspector =
      zk::make_inspector(client, kafka::open_inspector(connection.brokers), request.store_topic);
  connection.backend = {zk::make_reader(client), inspector, writer};
  connection.old_consumers = zk::old_consumers(client);
  connection.watch = [options](WakeCallback wake) { return zk::watch(options, std::move(wake)); };
  connection.elect = [options, writer](const std::string& owner, WakeCallback wake) {
    std::shared_ptr election = zk::elect(options, owner, std::move(wake));
    writer->fence_with([weak = std::weak_ptr(election)] {
      const auto alive = weak.lock();
      return alive ? alive->fence() : std::nullopt;
    });
    return election;
  };
  return {};
}

}  // namespace

Result<ClusterConnection> connect_to_cluster(const ConnectRequest& request,
                                             const Environment& environment) {
  const auto security = kafka::load_security(request.command_config, environment);
  if (!security) return fail(security.error());
  const kafka::BackendOptions brokers{request.bootstrap_server, *security,
                                      request.timeout,          request.store_topic,
                                      request.drained,          request.straggler_timeout};
  ClusterConnection connection{.timeout = request.timeout, .brokers = brokers};
  connection.warnings = (*security)->warnings();
  connection.reload_credentials = [security = *security] { return security->reload(); };
  connection.open_broker_ports = [brokers](const State& state) {
    return kafka::open_groups(brokers, state);
  };
  if (request.zookeeper.empty()) {
    auto backend = kafka::open_backend(brokers);
    if (!backend) return fail(backend.error());
    connection.backend = std::move(*backend);
  } else if (auto added = add_zookeeper_ports(request, environment, connection); !added) {
    return fail(added.error());
  }
  return connection;
}

Result<ClusterConnection> connect_to_snapshot(const std::string& path) {
  const auto data = read_text_file(path, max_stored_file_size);
  if (!data) return fail(data.error());
  auto snapshot = decode_snapshot(*data);
  if (!snapshot)
    return fail("{} is not a snapshot that can be used: {}", path, snapshot.error().message);
  const int64_t now = epoch_ms(std::chrono::system_clock::now());
  snapshot->state.snapshot_age = Duration(now - std::clamp<int64_t>(snapshot->taken, 0, now));
  return ClusterConnection{.backend = snapshot_backend(std::move(snapshot->state)),
                           .snapshot_of = std::move(snapshot->cluster_name)};
}

Result<std::string> read_secret(const std::string& file, const std::string& variable,
                                const Environment& environment) {
  if (file.empty()) return std::string(trim(environment(variable)));
  return read_secret_file(file);
}

}  // namespace topickeeper
