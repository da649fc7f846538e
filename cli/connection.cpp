#include "cli/connection.h"

#include <algorithm>

#include "base/os/files.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/terminal.h"
#include "cluster/snapshot/snapshot.h"
#include "kafka/admin/backend.h"
#include "zk/consumers/old_consumers.h"
#include "zk/coordination/coordination.h"
#include "zk/read/inspector.h"
#include "zk/read/reader.h"
#include "zk/write/writer.h"

namespace topickeeper {
namespace {

Result<std::string> zookeeper_digest(const ConnectionFlags& flags, const Settings& settings) {
  const std::string variable = "TOPICKEEPER_ZOOKEEPER_AUTH";
  std::string file = flags.zookeeper_auth_file;
  if (file.empty() && environment(variable).empty()) file = settings.zookeeper_auth_file;
  auto digest = read_secret(file, variable);
  if (!digest || digest->empty() || digest->find(':') != std::string::npos) return digest;
  return fail("{} must hold user:password", file.empty() ? variable : file);
}

Result<Connection> open_snapshot(const std::string& path) {
  const auto data = read_file(path, largest_stored_file);
  if (!data) return fail(data.error());
  auto snapshot = decode_snapshot(*data);
  if (!snapshot)
    return fail("{} is not a snapshot that can be used: {}", path, snapshot.error().message);
  const int64_t now = epoch_ms(std::chrono::system_clock::now());
  snapshot->state.snapshot_age = Duration(now - std::clamp<int64_t>(snapshot->taken, 0, now));
  return Connection{.backend = snapshot_backend(std::move(snapshot->state)),
                    .snapshot_of = std::move(snapshot->cluster_name)};
}

Result<Connection> open_zookeeper(const std::string& text, const ConnectionFlags& flags,
                                  const Settings& settings, const kafka::BackendOptions& brokers) {
  const auto address = zk::parse_address(text);
  if (!address) return fail(address.error());
  const auto digest = zookeeper_digest(flags, settings);
  if (!digest) return fail(digest.error());
  const zk::ConnectOptions options{*address, *digest, brokers.timeout};
  const auto client = std::make_shared<zk::Client>(options);
  const auto writer = std::make_shared<zk::ZooKeeperWriter>(client);
  const auto inspector = std::make_shared<zk::ZooKeeperInspector>(
      client, kafka::open_inspector(brokers), brokers.store_topic);
  Connection connection{{std::make_shared<zk::ZooKeeperReader>(client), inspector, writer},
                        brokers.timeout};
  connection.brokers = brokers;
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
  return connection;
}

}  // namespace

void ConnectionFlags::declare(Flags& flags) {
  flags.push_back({"--zookeeper", "HOST:PORT[/CHROOT]", "Reach the cluster through ZooKeeper",
                   &zookeeper, true, "cluster"});
  flags.push_back({"--zookeeper-auth-file", "FILE",
                   "File holding user:password for digest authentication", &zookeeper_auth_file,
                   true});
  flags.push_back({"--bootstrap-server", "HOST:PORT", "Reach the cluster through its brokers",
                   &bootstrap_server, true, "cluster"});
  flags.push_back({"--command-config", "FILE", "Kafka's client.properties, for TLS and SASL",
                   &command_config, true});
  flags.push_back({"--timeout", "DURATION",
                   "Give up after this long without progress (default: 30s)", &timeout, true});
}

void ConnectionFlags::declare_snapshot(Flags& flags) {
  flags.push_back({"--snapshot",
                   "FILE",
                   "Plan against a saved snapshot, with no cluster",
                   &snapshot,
                   true,
                   "cluster",
                   {"--zookeeper", "--bootstrap-server"}});
}

Result<std::string> read_secret(const std::string& file, const std::string& variable) {
  if (file.empty()) return std::string(trim(environment(variable)));
  const auto content = read_file(file, 65536);
  if (!content) return fail(content.error());
  const std::string_view secret =
      trim(std::string_view(*content).substr(content->starts_with("\xef\xbb\xbf") ? 3 : 0));
  if (secret.empty()) return fail("{} is empty", file);
  return std::string(secret);
}

Result<Duration> parse_duration_flag(std::string_view flag, std::string_view value) {
  auto duration = parse_wait(value);
  if (duration && duration->count() > 0) return duration;
  return fail("{} needs a duration such as 30s or 5m, not '{}'", flag, value);
}

Result<Connection> open_connection(const ConnectionFlags& flags, const Settings& settings) {
  const auto timeout = parse_duration_flag("--timeout", flags.timeout);
  if (!timeout) return fail(timeout.error());
  if (!flags.snapshot.empty()) return open_snapshot(flags.snapshot);
  const bool from_flags = !flags.zookeeper.empty() || !flags.bootstrap_server.empty();
  const std::string& zookeeper = from_flags ? flags.zookeeper : settings.zookeeper;
  const std::string& bootstrap = from_flags ? flags.bootstrap_server : settings.bootstrap_server;
  if (zookeeper.empty() == bootstrap.empty()) {
    return fail(Error{
        zookeeper.empty() ? "no cluster given" : "both ZooKeeper and a bootstrap server are given",
        "pass one of --bootstrap-server and --zookeeper, or --cluster with a name from "
        "topickeeper.yaml"});
  }
  const auto security = kafka::load_security(flags.command_config.empty() ? settings.command_config
                                                                          : flags.command_config);
  if (!security) return fail(security.error());
  const kafka::BackendOptions brokers{bootstrap, *security, *timeout, settings.store_topic,
                                      settings.drain};
  if (!zookeeper.empty()) return open_zookeeper(zookeeper, flags, settings, brokers);
  return kafka::open_backend(brokers).map([&](Backend backend) {
    return Connection{.backend = std::move(backend), .timeout = *timeout, .brokers = brokers};
  });
}

Result<State> read_pinned_cluster(Reader& reader, const Settings& settings,
                                  const std::optional<ListingRequest>& listing) {
  Result<State> state = listing ? reader.read_listing(*listing) : reader.read_cluster();
  if (!state) return state;
  return check_cluster_id(*state, settings.cluster_ids).map([&] { return std::move(*state); });
}

}  // namespace topickeeper
