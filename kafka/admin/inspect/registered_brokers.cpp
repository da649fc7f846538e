#include "kafka/admin/inspect/registered_brokers.h"

#include <algorithm>
#include <iterator>

namespace topickeeper::kafka {

RegisteredBrokers::RegisteredBrokers(std::shared_ptr<const Security> security, Duration timeout)
    : security_(std::move(security)),
      timeouts_{.connect = std::min(timeout, Duration(1500)),
                .request = std::min(timeout, Duration(3000)),
                .retry = std::min(timeout, Duration(2000))} {}

std::vector<HostPort> RegisteredBrokers::addresses_of(const Broker& broker) const {
  std::vector<HostPort> addresses;
  for (const auto& [protocol, text] : broker.endpoints) {
    const auto address = parse_address(text);
    if (address && protocol == security_->protocol()) addresses.push_back(*address);
  }
  return addresses;
}

Result<Client*> RegisteredBrokers::connect(const State& state) {
  if (state.cluster_id.empty())
    return fail(ErrorCode::unsupported, "the cluster has no id to know its brokers by");
  const Instant start = Clock::now();
  if (start < failed_until_) return fail(failure_);
  std::vector<HostPort> addresses;
  for (const auto& [id, broker] : state.brokers)
    std::ranges::copy(addresses_of(broker), std::back_inserter(addresses));
  if (addresses.empty())
    return fail(ErrorCode::unavailable, "no live broker has a {} listener", security_->protocol());

  if (client_ && client_->cluster_id() == state.cluster_id && client_->refresh()) return &*client_;
  const auto refreshed =
      client_.emplace(addresses, security_, timeouts_, state.cluster_id).refresh();
  if (refreshed) return &*client_;
  client_.reset();
  failure_ = refreshed.error();
  failed_until_ = Clock::now() + (Clock::now() - start) * failure_cache_factor;
  return fail(failure_);
}

// A broker before 1.0 may lack the Metadata or SASL version that `Client` needs, so this sends only
// ApiVersions. That cannot check the cluster id, so a later release, which would allow more writes,
// is not trusted.
std::optional<KafkaVersion> RegisteredBrokers::release_before_1_0(const Broker& broker) const {
  for (const HostPort& address : addresses_of(broker)) {
    const auto apis =
        Connection::fetch_api_versions(*security_, address, Clock::now() + timeouts_.connect);
    if (apis && infer_release(*apis) < KafkaVersion{1, 0}) return infer_release(*apis);
  }
  return std::nullopt;
}

std::map<BrokerId, KafkaVersion> RegisteredBrokers::releases(const State& state) {
  std::map<BrokerId, KafkaVersion> releases;
  const auto client = connect(state);
  for (const auto& [id, broker] : state.brokers) {
    const auto apis =
        client.and_then([id = id](Client* open) { return open->api_versions_of(id); });
    if (apis) {
      releases[id] = infer_release(*apis);
    } else if (!apis.error().is_retriable()) {
      if (const auto release = release_before_1_0(broker)) releases[id] = *release;
    }
  }
  return releases;
}

}  // namespace topickeeper::kafka
