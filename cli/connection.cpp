#include "cli/connection.h"

#include "base/files.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/terminal.h"
#include "zk/reader.h"
#include "zk/writer.h"

namespace topickeeper {
namespace {

Result<std::string> zookeeper_digest(const ConnectionFlags& flags, const Settings& settings) {
  std::string source = "TOPICKEEPER_ZOOKEEPER_AUTH";
  std::string digest = environment(source);
  if (!flags.zookeeper_auth_file.empty() || digest.empty()) {
    source = flags.zookeeper_auth_file.empty() ? settings.zookeeper_auth_file
                                               : flags.zookeeper_auth_file;
    if (source.empty()) return "";
    const auto content = read_file(source, 65536);
    if (!content) return fail(content.error());
    digest = content->starts_with("\xef\xbb\xbf") ? content->substr(3) : *content;
  }
  if (digest.find(':') == std::string::npos) return fail("{} must hold user:password", source);
  return std::string(trim(digest));
}

Result<Connection> open_zookeeper(const std::string& text, const ConnectionFlags& flags,
                                  const Settings& settings, Duration timeout) {
  const auto address = zk::parse_address(text);
  if (!address) return fail(address.error());
  const auto digest = zookeeper_digest(flags, settings);
  if (!digest) return fail(digest.error());
  const auto client = std::make_shared<zk::Client>(zk::ConnectOptions{*address, *digest, timeout});
  return Connection{client, std::make_unique<zk::ZooKeeperReader>(*client),
                    std::make_unique<zk::ZooKeeperWriter>(*client, settings.zookeeper_kafka()),
                    timeout};
}

}  // namespace

void ConnectionFlags::declare(Flags& flags) {
  flags.push_back({"--zookeeper", "HOST:PORT[/CHROOT]", "Reach the cluster through ZooKeeper",
                   &zookeeper, true, "cluster"});
  flags.push_back({"--zookeeper-auth-file", "FILE",
                   "File holding user:password for digest authentication", &zookeeper_auth_file,
                   true});
  flags.push_back({"--timeout", "DURATION",
                   "Give up after this long without progress (default: 30s)", &timeout, true});
}

Result<Duration> parse_duration_flag(std::string_view flag, std::string_view value) {
  const auto ms = parse_duration_ms(value);
  constexpr int64_t ten_years = int64_t{3650} * 24 * 3600 * 1000;
  if (!ms || *ms <= 0 || *ms > ten_years || parse_whole_number(value)) {
    return fail("{} needs a duration such as 30s or 5m, not '{}'", flag, value);
  }
  return Duration(*ms);
}

Result<Connection> open_connection(const ConnectionFlags& flags, const Settings& settings) {
  const auto timeout = parse_duration_flag("--timeout", flags.timeout);
  if (!timeout) return fail(timeout.error());
  const std::string& zookeeper = flags.zookeeper.empty() ? settings.zookeeper : flags.zookeeper;
  if (zookeeper.empty()) {
    return fail(Error{"no cluster given",
                      "pass --zookeeper, or --cluster with a name from topickeeper.yaml"});
  }
  return open_zookeeper(zookeeper, flags, settings, *timeout);
}

Result<State> read_pinned_cluster(Reader& reader, const Settings& settings) {
  Result<State> state = reader.read_cluster();
  if (!state || settings.cluster_id.empty() || state->cluster_id == settings.cluster_id)
    return state;
  return fail(Error{
      fmt::format("this is cluster {}, but the settings expect clusterId {}",
                  state->cluster_id.empty() ? "(no id)" : state->cluster_id, settings.cluster_id),
      "check the address and --cluster"});
}

}  // namespace topickeeper
