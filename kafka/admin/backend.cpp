#include "kafka/admin/backend.h"

#include <algorithm>

#include "base/backoff.h"
#include "base/text.h"
#include "kafka/admin/groups/groups.h"
#include "kafka/admin/inspect/inspector.h"
#include "kafka/admin/read/reader.h"
#include "kafka/admin/write/writer.h"

namespace topickeeper::kafka {
namespace {

using namespace std::chrono_literals;

// A broker that hangs must not use up the whole timeout, so that another can be tried.
Timeouts timeouts_for(const BackendOptions& options) {
  const Duration timeout = options.timeout;
  const Duration connect = std::min<Duration>(timeout, 5s);
  return {.connect = connect,
          .request = std::clamp<Duration>(timeout / 3, connect, 60s),
          .retry = timeout,
          .straggler = options.straggler_timeout};
}

Result<std::vector<HostPort>> parse_servers(std::string_view servers) {
  // An '@' suggests a password, which may contain a comma. Reject the list as a whole, so that the
  // error does not quote part of the password.
  if (servers.find('@') != std::string_view::npos) return fail(parse_address(servers).error());
  std::vector<HostPort> addresses;
  for (const std::string_view text : split(servers, ',')) {
    auto address = parse_address(trim(text));
    if (!address) return fail(address.error());
    addresses.push_back(std::move(*address));
  }
  return addresses;
}

}  // namespace

Result<Backend> open_backend(const BackendOptions& options) {
  const auto bootstrap = parse_servers(options.bootstrap_servers);
  if (!bootstrap) return fail(bootstrap.error());
  const auto client = std::make_shared<Client>(*bootstrap, options.security, timeouts_for(options));
  const auto connect = [client](const State& /*state*/) -> Result<Client*> {
    const auto refreshed = retrying(client->timeouts().retry, [&] { return client->refresh(); });
    if (!refreshed) return fail(refreshed.error());
    return client.get();
  };
  const auto reader = std::make_shared<AdminReader>(client, options.store_topic, options.drained);
  return Backend{reader, std::make_shared<AdminInspector>(connect),
                 std::make_shared<AdminWriter>(reader)};
}

std::string bootstrap_servers_for(const BackendOptions& options, const State& state) {
  if (!options.bootstrap_servers.empty()) return options.bootstrap_servers;
  std::vector<std::string> servers;
  for (const auto& [id, broker] : state.brokers) {
    for (const auto& [protocol, text] : broker.endpoints) {
      if (protocol == options.security->protocol() && parse_address(text)) servers.push_back(text);
    }
  }
  return join(servers, ",");
}

Result<BrokerPorts> open_groups(const BackendOptions& options, const State& state) {
  if (state.cluster_id.empty()) return fail("the cluster has no id to know its brokers by");
  const std::string servers = bootstrap_servers_for(options, state);
  if (servers.empty())
    return fail(ErrorCode::unavailable, "no live broker has a {} listener",
                options.security->protocol());
  const auto addresses = parse_servers(servers);
  if (!addresses) return fail(addresses.error());
  const auto client = std::make_shared<Client>(*addresses, options.security, timeouts_for(options),
                                               state.cluster_id);
  return client->refresh().map([&] {
    return BrokerPorts{make_consumer_groups(client), make_offset_reader(client),
                       allows_idempotence(client->any_api_versions()),
                       infer_release(client->any_api_versions()) >= KafkaVersion{0, 11}};
  });
}

}  // namespace topickeeper::kafka
