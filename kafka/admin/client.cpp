#include "kafka/admin/client.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper::kafka {
namespace {

// A failure to connect stands for this many times as long as it took.
constexpr int failure_memory = 5;

// Of several ways that failed, the first that cannot mend says most.
void keep_most_telling(std::optional<Error>& kept, const Error& error) {
  if (!kept || (!error.is_retriable() && kept->is_retriable())) kept = error;
}

}  // namespace

Error within(std::string_view context, Error error) {
  error.message = fmt::format("{}: {}", context, error.message);
  return error;
}

Client::Client(std::vector<Address> bootstrap, std::shared_ptr<const Security> security,
               Timeouts patience, std::string cluster_id)
    : bootstrap_(std::move(bootstrap)),
      security_(std::move(security)),
      patience_(patience),
      cluster_id_(std::move(cluster_id)) {}

Result<Connection*> Client::connect(const Address& address) {
  Link& link = links_[to_string(address)];
  if (link.connection && link.connection->usable()) return &*link.connection;
  link.connection.reset();
  const Instant start = Clock::now();
  if (start < link.failed_until) return fail(link.failure);

  auto opened = Connection::open(*security_, address, start + patience_.connect);
  if (opened) return &link.connection.emplace(std::move(*opened));
  link.failure = opened.error();
  link.failed_until = Clock::now() + (Clock::now() - start) * failure_memory;
  return fail(link.failure);
}

Result<Connection*> Client::connect(BrokerId broker) {
  const Address* address = find_in(addresses_, broker);
  if (!address) {
    return broker < 0 ? fail("the cluster has no controller") : fail("broker {} is down", broker);
  }
  auto connection = connect(*address);
  if (connection) return connection;
  Error error = within(fmt::format("cannot reach broker {} at its advertised listener {}", broker,
                                   to_string(*address)),
                       connection.error());
  if (error.is_retriable())
    error.hint = "check advertised.listeners: it must be reachable from here";
  return fail(error);
}

bool Client::supports(BrokerId broker, const wire::Api& api) {
  // One that cannot be reached is given the benefit of the doubt, so that asking it tells why.
  const auto connection = connect(broker);
  return !connection || (*connection)->version_of(api);
}

Result<ApiVersionRanges> Client::apis_of(BrokerId broker) {
  return connect(broker).map([](const Connection* connection) { return connection->apis(); });
}

Result<void> Client::refresh() {
  std::vector<Address> candidates;
  candidates.reserve(addresses_.size() + bootstrap_.size());
  for (const auto& [id, address] : addresses_) candidates.push_back(address);
  candidates.insert(candidates.end(), bootstrap_.begin(), bootstrap_.end());
  std::ranges::stable_partition(candidates, [&](const Address& address) {
    const Link& link = links_[to_string(address)];
    return link.connection && link.connection->usable();
  });

  const Instant deadline = Clock::now() + patience_.overall;
  std::optional<Error> failure;
  for (const Address& address : candidates) {
    const auto refreshed = refresh_from(address);
    if (refreshed) return {};
    keep_most_telling(failure,
                      within("cannot reach Kafka at " + to_string(address), refreshed.error()));
    // A first server that hangs may have used up all the time, and must not be the only one tried.
    if (Clock::now() >= deadline && &address != &candidates.front()) break;
  }
  return fail(failure.value_or(Error{"there is no broker to ask"}));
}

Result<void> Client::refresh_from(const Address& address) {
  const auto connected = connect(address);
  if (!connected) return fail(connected.error());
  Connection& connection = **connected;
  wire::Metadata request;
  request.topics.emplace();
  wire::Metadata::Response metadata;
  const Instant deadline = Clock::now() + patience_.reply;
  Result<void> done = connection.send(wire::Metadata::api, wire::body_of(request), deadline);
  if (done) done = connection.receive(wire::body_of(metadata), deadline);
  if (done) return adopt(metadata);
  if (connection.broken() && !connection.has_answered()) {
    if (auto demand = Connection::detect_sasl_required(*security_, address, deadline))
      return fail(*demand);
  }
  return done;
}

Result<void> Client::adopt(const wire::Metadata::Response& metadata) {
  if (metadata.brokers.empty()) return fail("it knows of no live broker yet");
  if (!cluster_id_.empty() && metadata.cluster_id != cluster_id_) {
    return fail({fmt::format("it belongs to cluster {}, not {}", printable(metadata.cluster_id),
                             printable(cluster_id_)),
                 "", ErrorCode::rejected});
  }
  cluster_id_ = metadata.cluster_id;
  controller_ = metadata.controller;
  brokers_.clear();
  addresses_.clear();
  for (const auto& [id, host, port, rack] : metadata.brokers) {
    const Address& address = addresses_[id] = {host, port};
    brokers_[id] = {rack, {{security_->protocol(), to_string(address)}}};
  }
  return {};
}

Result<std::vector<BrokerId>> Client::reachable_brokers() {
  if (auto refreshed = refresh(); !refreshed) return fail(refreshed.error());
  std::vector<BrokerId> reachable;
  std::optional<Error> failure;
  for (const auto& [id, address] : addresses_) {
    if (const auto connection = connect(id)) {
      reachable.push_back(id);
    } else {
      keep_most_telling(failure, connection.error());
    }
  }
  if (reachable.empty()) return fail(*failure);
  return reachable;
}

// A broker takes a connection's requests one at a time, so queueing more on it would gain nothing.
void Client::exchange(const wire::Api& api, std::span<Call> calls) {
  std::vector<std::vector<Call*>> rounds;
  std::map<std::string, size_t> queued;  // by address, which a misconfigured broker may share
  for (Call& call : calls) {
    const size_t round = queued[to_string(value_in(addresses_, call.broker).value_or(Address()))]++;
    if (round == rounds.size()) rounds.emplace_back();
    rounds[round].push_back(&call);
  }
  for (const auto& round : rounds) exchange_at_once(api, round);
}

void Client::exchange_at_once(const wire::Api& api, const std::vector<Call*>& calls) {
  std::vector<std::pair<Call*, Connection*>> open;
  for (Call* call : calls) {
    if (const auto connection = connect(call->broker)) {
      open.emplace_back(call, *connection);
    } else {
      call->result = fail(connection.error());
    }
  }
  for (const auto& [call, connection] : open) {
    call->result = connection->send(api, call->request, Clock::now() + patience_.reply);
  }
  const Instant deadline = Clock::now() + patience_.reply;
  for (const auto& [call, connection] : open) {
    // A reply that waited behind a broker that hangs is still read.
    const Instant at_least = Clock::now() + patience_.reply / 10;
    if (call->result)
      call->result = connection->receive(call->response, std::max(deadline, at_least));
    if (call->result) continue;
    call->result = fail(within(fmt::format("{} to broker {} at {}", api.name, call->broker,
                                           to_string(addresses_.at(call->broker))),
                               call->result.error()));
  }
}

}  // namespace topickeeper::kafka
