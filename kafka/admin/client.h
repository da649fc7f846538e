#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cluster/model.h"
#include "kafka/admin/connection.h"
#include "kafka/wire/messages/topics.h"

namespace topickeeper::kafka {

struct Timeouts {
  Duration connect{};  // to open and authenticate one connection
  Duration reply{};    // for one answer
  Duration overall{};  // to go on trying
};

template <typename Request>
using Reply = Result<typename Request::Response>;

// Requests, each with the broker that it is for.
template <typename Request>
using Addressed = std::vector<std::pair<BrokerId, Request>>;

// Knows the brokers of one cluster and carries requests to them. It sends nothing twice: only the
// caller knows what is safe to repeat. Not thread-safe.
class Client {
 public:
  // Holds to `cluster_id`, or if that is empty to the first cluster that answers.
  Client(std::vector<Address> bootstrap, std::shared_ptr<const Security> security,
         Timeouts patience, std::string cluster_id = "");

  // Asks any broker, or else any bootstrap server, which brokers are live.
  Result<void> refresh();

  // Refreshes, and returns the live brokers that can be reached. Fails if there is none.
  Result<std::vector<BrokerId>> reachable_brokers();

  // As of the last refresh.
  const std::string& cluster_id() const { return cluster_id_; }
  const std::map<BrokerId, Broker>& brokers() const { return brokers_; }
  BrokerId controller() const { return controller_; }

  std::string principal() const { return security_->principal(); }
  const Timeouts& patience() const { return patience_; }
  // For a request's own timeout field, so that the broker gives up before we do.
  int32_t broker_timeout_ms() const {
    return static_cast<int32_t>(patience_.reply.count() * 3 / 4);
  }

  bool supports(BrokerId broker, const wire::Api& api);
  Result<ApiVersionRanges> apis_of(BrokerId broker);

  // The brokers work at the same time. Replies are in the order of the requests.
  template <typename Request>
  std::vector<Reply<Request>> ask_each(Addressed<Request>& requests) {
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
  std::vector<Reply<Request>> ask_all(std::span<const BrokerId> brokers, const Request& request) {
    Addressed<Request> requests;
    for (const BrokerId broker : brokers) requests.emplace_back(broker, request);
    return ask_each(requests);
  }

  template <typename Request>
  Reply<Request> ask(BrokerId broker, Request request) {
    Addressed<Request> requests;
    requests.emplace_back(broker, std::move(request));
    return std::move(ask_each(requests).front());
  }

 private:
  struct Call {
    BrokerId broker;
    wire::Body request;
    wire::Body response;
    Result<void> result{};
  };

  // The way to one address. A failure to connect stands for a while, so that a broker that hangs
  // does not hold up every call.
  struct Link {
    std::optional<Connection> connection{};
    Error failure{};
    Instant failed_until{};
  };

  Result<Connection*> connect(const Address& address);
  Result<Connection*> connect(BrokerId broker);
  Result<void> refresh_from(const Address& address);
  Result<void> adopt(const wire::Metadata::Response& metadata);
  void exchange(const wire::Api& api, std::span<Call> calls);
  void exchange_at_once(const wire::Api& api, const std::vector<Call*>& calls);

  std::vector<Address> bootstrap_;
  std::shared_ptr<const Security> security_;
  Timeouts patience_;
  std::string cluster_id_;
  std::map<BrokerId, Broker> brokers_;
  std::map<BrokerId, Address> addresses_;
  BrokerId controller_ = -1;
  std::map<std::string, Link> links_;  // by address
};

// The error with `context` in front.
Error within(std::string_view context, Error error);

}  // namespace topickeeper::kafka
