#pragma once

#include <functional>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "cluster/model.h"
#include "kafka/admin/connection.h"
#include "kafka/wire/messages/topics.h"

namespace topickeeper::kafka {

struct Timeouts {
  Duration connect{};  // for opening and authenticating one connection
  Duration request{};  // for one response
  Duration retry{};    // for all the attempts at one operation
  // For a caller that has other work to do: how long one broker that hangs or lags may hold it up.
  std::optional<Duration> straggler{};
};

// A failure to connect is cached for this many times as long as the attempt took.
inline constexpr int failure_cache_factor = 5;

template <typename Request>
using Reply = Result<typename Request::Response>;

template <typename Request>
using BrokerRequests = std::vector<std::pair<BrokerId, Request>>;

// Tracks the brokers of one cluster and sends requests to them. It never retries a request, because
// only the caller knows what is safe to repeat. Not thread-safe.
class Client {
 public:
  // Refuses brokers of any cluster but `cluster_id`. If that is empty, the first cluster that
  // answers is used from then on.
  Client(std::vector<HostPort> bootstrap, std::shared_ptr<const Security> security,
         Timeouts timeouts, std::string cluster_id = "");

  // Updates the list of live brokers from any known broker or bootstrap server.
  Result<void> refresh();

  // Refreshes, and returns the live brokers that can be reached. Fails if there is none.
  Result<std::vector<BrokerId>> reachable_brokers();

  // Why `reachable_brokers` has left a broker out since the last call of this, if it has.
  std::optional<Error> take_unreached() { return std::exchange(unreached_, std::nullopt); }

  // Calls `agree` until it returns true, or it is no longer worth waiting for a broker that lags.
  void await_agreement(const std::function<bool()>& agree);

  // As of the last refresh.
  const std::string& cluster_id() const { return cluster_id_; }
  const std::map<BrokerId, Broker>& brokers() const { return brokers_; }
  std::vector<BrokerId> broker_ids() const;
  BrokerId controller() const { return controller_; }

  std::string principal() const { return security_->principal(); }
  const Timeouts& timeouts() const { return timeouts_; }
  // For a request's own timeout field, so that the broker gives up before we do.
  int32_t broker_timeout_ms() const {
    return static_cast<int32_t>(timeouts_.request.count() * 3 / 4);
  }
  // The same, for a request that takes effect at once and then waits for every replica.
  int32_t replica_timeout_ms() const {
    return timeouts_.straggler ? static_cast<int32_t>(timeouts_.straggler->count())
                               : broker_timeout_ms();
  }

  // Also true if the broker cannot be reached, so that the request itself reports why.
  bool supports(BrokerId broker, const wire::Api& api);
  Result<ApiVersionRanges> api_versions_of(BrokerId broker);
  // Empty if no broker answers.
  ApiVersionRanges any_api_versions();

  // Different brokers handle their requests concurrently. Replies are in the order of the requests.
  template <typename Request>
  std::vector<Reply<Request>> send_each(BrokerRequests<Request>& requests) {
    std::vector<Reply<Request>> replies(requests.size());
    std::vector<Call> calls;
    calls.reserve(requests.size());
    for (size_t i = 0; i < requests.size(); ++i) {
      calls.push_back(
          {requests[i].first, wire::body_of(requests[i].second), wire::body_of(*replies[i])});
    }
    exchange(Request::api, calls);
    for (size_t i = 0; i < calls.size(); ++i) {
      if (!calls[i].result) replies[i] = fail(calls[i].result.error());
    }
    return replies;
  }

  template <typename Request>
  std::vector<Reply<Request>> send_to_all(std::span<const BrokerId> brokers,
                                          const Request& request) {
    BrokerRequests<Request> requests;
    for (const BrokerId broker : brokers) requests.emplace_back(broker, request);
    return send_each(requests);
  }

  template <typename Request>
  Reply<Request> send(BrokerId broker, Request request) {
    BrokerRequests<Request> requests;
    requests.emplace_back(broker, std::move(request));
    return std::move(send_each(requests).front());
  }

 private:
  struct Call {
    BrokerId broker;
    wire::Body request;
    wire::Body response;
    Result<void> result{};
  };

  // The connection to one address. A failure to connect is cached for a while, so that a broker
  // that hangs does not delay every call.
  struct ConnectionSlot {
    std::optional<Connection> connection{};
    OpenError failure{};
    Instant failed_until{};
    Clock::duration time_to_open{};
    bool hangs = false;         // it is left out until it answers a probe
    std::future<bool> probe{};  // whether a new connection gets an answer in time
  };

  Result<Connection*> connect(const HostPort& address);
  Result<Connection*> connect(BrokerId broker);
  bool answers_probe(const HostPort& address, Clock::duration wait);
  Result<void> check_not_hanging(const HostPort& address, Instant deadline);
  bool lacks_credentials_for(const HostPort& address);
  Result<void> refresh_from(const HostPort& address);
  Result<void> update_brokers(const wire::Metadata::Response& metadata);
  void exchange(const wire::Api& api, std::span<Call> calls);
  void exchange_round(const wire::Api& api, const std::vector<Call*>& calls);

  std::vector<HostPort> bootstrap_;
  std::shared_ptr<const Security> security_;
  Timeouts timeouts_;
  std::string cluster_id_;
  std::map<BrokerId, Broker> brokers_;
  std::map<BrokerId, HostPort> addresses_;
  BrokerId controller_ = -1;
  std::map<std::string, ConnectionSlot> slots_;  // by address
  std::optional<Error> unreached_;
  Instant lagging_until_{};  // until then, nothing waits for the brokers to agree
};

Error with_context(std::string_view context, Error error);

// For an error that callers should not retry, even though it is retriable in itself.
Error as_permanent(Error error);

}  // namespace topickeeper::kafka
