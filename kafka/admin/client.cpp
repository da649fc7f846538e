#include "kafka/admin/client.h"

#include <algorithm>

#include "base/backoff.h"
#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper::kafka {
namespace {

// After waiting in vain for a broker that lags, we do not wait again for this many times as long.
constexpr int lag_cache_factor = 30;

// Keeps the first permanent error, or the first error if all are retriable.
void keep_first_permanent(std::optional<Error>& kept, const Error& error) {
  if (!kept || (!error.is_retriable() && kept->is_retriable())) kept = error;
}

}  // namespace

Error with_context(std::string_view context, Error error) {
  error.message = fmt::format("{}: {}", context, error.message);
  return error;
}

Error as_permanent(Error error) {
  if (error.is_retriable()) error.code = ErrorCode::rejected;
  return error;
}

Client::Client(std::vector<HostPort> bootstrap, std::shared_ptr<const Security> security,
               Timeouts timeouts, std::string cluster_id)
    : bootstrap_(std::move(bootstrap)),
      security_(std::move(security)),
      timeouts_(timeouts),
      cluster_id_(std::move(cluster_id)) {}

Result<Connection*> Client::connect(const HostPort& address) {
  ConnectionSlot& slot = slots_[to_string(address)];
  if (slot.connection && slot.connection->usable()) return &*slot.connection;
  slot.connection.reset();
  const Instant start = Clock::now();
  if (start < slot.failed_until || (slot.hangs && !answers_probe(address, {})))
    return fail(slot.failure);

  auto opened = Connection::open(*security_, address, start + timeouts_.connect);
  slot.time_to_open = Clock::now() - start;
  slot.hangs = timeouts_.straggler && !opened && opened.error().code == ErrorCode::timed_out;
  if (opened) return &slot.connection.emplace(std::move(*opened));
  slot.failure = opened.error();
  slot.failed_until = Clock::now() + slot.time_to_open * failure_cache_factor;
  return fail(slot.failure);
}

// The probe runs on a thread of its own, and goes on after `wait`. A refusal counts as an answer.
bool Client::answers_probe(const HostPort& address, Clock::duration wait) {
  std::future<bool>& probe = slots_[to_string(address)].probe;
  if (!probe.valid()) {
    probe =
        std::async(std::launch::async, [security = security_, address, limit = timeouts_.connect] {
          const auto opened =
              Connection::open_without_login(*security, address, Clock::now() + limit);
          return opened || opened.error().code != ErrorCode::timed_out;
        });
  }
  return probe.wait_for(wait) == std::future_status::ready && probe.get();
}

// Waits for the start of a response. A broker that is only busy with the request still answers on
// another connection, and gets until the deadline. One that does not is disconnected.
Result<void> Client::check_not_hanging(const HostPort& address, Instant deadline) {
  if (!timeouts_.straggler) return {};
  ConnectionSlot& slot = slots_[to_string(address)];
  const auto wait = std::max<Clock::duration>(*timeouts_.straggler, 4 * slot.time_to_open);
  while (Clock::now() < deadline && slot.connection->is_silent_until(Clock::now() + wait / 2)) {
    // An earlier probe that has ended says nothing of the present.
    if (slot.probe.valid() && slot.probe.wait_for(Duration()) == std::future_status::ready)
      slot.probe = {};
    if (answers_probe(address, wait) || !slot.connection->is_silent_until(Clock::now())) continue;
    slot.connection.reset();
    slot.hangs = true;
    slot.failure = Error{"it has stopped answering", "", ErrorCode::timed_out};
    return fail(slot.failure);
  }
  return {};
}

void Client::await_agreement(const std::function<bool()>& agree) {
  const bool waits = Clock::now() >= lagging_until_;
  RetryTimer timer(waits ? timeouts_.straggler.value_or(timeouts_.retry) : Duration());
  do {
    if (agree()) return;
  } while (timer.wait());
  if (waits && timeouts_.straggler)
    lagging_until_ = Clock::now() + *timeouts_.straggler * lag_cache_factor;
}

Result<Connection*> Client::connect(BrokerId broker) {
  const HostPort* address = find_in(addresses_, broker);
  if (!address) {
    if (broker < 0) return fail(ErrorCode::unavailable, "the cluster has no controller");
    return fail(ErrorCode::unavailable, "broker {} is down", broker);
  }
  auto connection = connect(*address);
  if (connection || lacks_credentials_for(*address)) return connection;
  Error error = with_context(fmt::format("cannot reach broker {} at its advertised listener {}",
                                         broker, to_string(*address)),
                             connection.error());
  if (error.is_retriable())
    error.hint = "check advertised.listeners: it must be reachable from here";
  return fail(error);
}

bool Client::lacks_credentials_for(const HostPort& address) {
  const ConnectionSlot& slot = slots_[to_string(address)];
  return !slot.connection && slot.failure.lacks_credentials;
}

std::vector<BrokerId> Client::broker_ids() const { return keys_of(brokers_); }

bool Client::supports(BrokerId broker, const wire::Api& api) {
  const auto connection = connect(broker);
  return !connection || (*connection)->version_of(api);
}

Result<ApiVersionRanges> Client::api_versions_of(BrokerId broker) {
  return connect(broker).map([](const Connection* connection) { return connection->apis(); });
}

ApiVersionRanges Client::any_api_versions() {
  // Try the controller first, because a connection to it is usually open already.
  if (auto apis = api_versions_of(controller_)) return std::move(*apis);
  for (const BrokerId id : broker_ids()) {
    if (auto apis = api_versions_of(id)) return std::move(*apis);
  }
  return {};
}

Result<void> Client::refresh() {
  auto candidates = transformed(addresses_, [](const auto& entry) { return entry.second; });
  candidates.insert(candidates.end(), bootstrap_.begin(), bootstrap_.end());
  // Try open connections first.
  std::ranges::stable_partition(candidates, [&](const HostPort& address) {
    const ConnectionSlot& slot = slots_[to_string(address)];
    return slot.connection && slot.connection->usable();
  });

  const Instant deadline = Clock::now() + timeouts_.retry;
  std::optional<Error> failure;
  for (const HostPort& address : candidates) {
    const auto refreshed = refresh_from(address);
    if (refreshed) return {};
    const std::string context = "cannot reach Kafka at " + to_string(address);
    keep_first_permanent(failure, lacks_credentials_for(address)
                                      ? refreshed.error()
                                      : with_context(context, refreshed.error()));
    // Always try a second server, even if the first one hung until the deadline.
    if (Clock::now() >= deadline && &address != &candidates.front()) break;
  }
  return fail(failure.value_or(Error{"there is no broker to ask", "", ErrorCode::unavailable}));
}

Result<void> Client::refresh_from(const HostPort& address) {
  const auto connected = connect(address);
  if (!connected) return fail(connected.error());
  Connection& connection = **connected;
  const Instant deadline = Clock::now() + timeouts_.request;
  auto request = wire::Metadata::for_topics({});
  wire::Metadata::Response metadata;
  Result<void> done = connection.send(wire::Metadata::api, wire::body_of(request), deadline);
  if (done) {
    if (auto alive = check_not_hanging(address, deadline); !alive) return alive;
    done = connection.receive(wire::body_of(metadata), deadline);
  }
  if (done) return update_brokers(metadata);
  if (connection.broken() && !connection.has_answered()) {
    if (auto sasl_required = Connection::detect_sasl_required(*security_, address, deadline))
      return fail(*sasl_required);
  }
  return done;
}

Result<void> Client::update_brokers(const wire::Metadata::Response& metadata) {
  if (metadata.brokers.empty())
    return fail(ErrorCode::unavailable, "it knows of no live broker yet");
  if (!cluster_id_.empty() && metadata.cluster_id != cluster_id_) {
    return fail(ErrorCode::rejected, "it belongs to cluster {}, not {}",
                printable(metadata.cluster_id), printable(cluster_id_));
  }
  cluster_id_ = metadata.cluster_id;
  controller_ = metadata.controller;
  brokers_.clear();
  addresses_.clear();
  for (const auto& [id, host, port, rack] : metadata.brokers) {
    const HostPort& address = addresses_[id] = {host, port};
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
      keep_first_permanent(failure, connection.error());
    }
  }
  if (reachable.empty()) return fail(*failure);
  if (failure) unreached_ = std::move(failure);
  return reachable;
}

// Sends in rounds of at most one request for each connection. Pipelining would gain nothing,
// because a broker handles a connection's requests one at a time.
void Client::exchange(const wire::Api& api, std::span<Call> calls) {
  std::vector<std::vector<Call*>> rounds;
  std::map<std::string, size_t> queued;  // by address: misconfigured brokers may share one
  for (Call& call : calls) {
    const size_t round =
        queued[to_string(value_in(addresses_, call.broker).value_or(HostPort()))]++;
    if (round == rounds.size()) rounds.emplace_back();
    rounds[round].push_back(&call);
  }
  for (const auto& round : rounds) exchange_round(api, round);
}

void Client::exchange_round(const wire::Api& api, const std::vector<Call*>& calls) {
  std::vector<std::pair<Call*, Connection*>> open;
  for (Call* call : calls) {
    if (const auto connection = connect(call->broker)) {
      open.emplace_back(call, *connection);
    } else {
      call->result = fail(connection.error());
    }
  }
  for (const auto& [call, connection] : open)
    call->result = connection->send(api, call->request, Clock::now() + timeouts_.request);
  const Instant deadline = Clock::now() + timeouts_.request;
  for (const auto& [call, connection] : open) {
    if (call->result) call->result = check_not_hanging(addresses_.at(call->broker), deadline);
    // If an earlier broker hung until the deadline, still allow a little time to read this reply.
    const Instant at_least = Clock::now() + timeouts_.request / 10;
    if (call->result)
      call->result = connection->receive(call->response, std::max(deadline, at_least));
    if (call->result) continue;
    call->result = fail(with_context(fmt::format("{} to broker {} at {}", api.name, call->broker,
                                                 to_string(addresses_.at(call->broker))),
                                     call->result.error()));
  }
}

}  // namespace topickeeper::kafka
