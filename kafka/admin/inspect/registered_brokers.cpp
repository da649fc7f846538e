#include <algorithm>
#include <iterator>

#include "kafka/admin/backend.h"
#include "kafka/admin/inspect/confirmation.h"
#include "kafka/admin/inspect/inspector.h"
#include "kafka/admin/store_topic.h"

namespace topickeeper::kafka {
namespace {

// Asks the brokers for what ZooKeeper does not hold, at the endpoints that they registered there.
// Those are often unreachable even though ZooKeeper is reachable, so timeouts are short and
// failures are cached.
class RegisteredBrokersInspector final : public AdminInspector {
 public:
  explicit RegisteredBrokersInspector(const BackendOptions& options)
      : AdminInspector([this](const State& state) { return connect(state); }),
        security_(options.security),
        store_topic_(options.store_topic),
        timeouts_{.connect = std::min(options.timeout, Duration(1500)),
                  .request = std::min(options.timeout, Duration(3000)),
                  .retry = std::min(options.timeout, Duration(2000)),
                  .straggler = options.straggler_timeout} {}

  void read_defaults(const std::set<BrokerId>& down, State& state) override {
    AdminInspector::read_defaults(down, state);
    const auto releases = read_releases(state);
    std::optional<KafkaVersion> oldest;
    for (const auto& [id, release] : releases) oldest = std::min(oldest.value_or(release), release);
    if (!oldest) return;
    state.release.at_most = std::min(state.release.at_most.value_or(*oldest), *oldest);
    // A broker that did not answer may be older.
    if (releases.size() == state.brokers.size()) state.release.at_least = oldest;
  }

  // Precondition: the store topic exists.
  void read_store_topic(State& state) override {
    const auto unreadable = [&](const Error& error) {
      return fail(with_context("cannot read the store topic " + store_topic_, error));
    };
    state.store_topic_entries = [&]() -> Result<ByName<std::string>> {
      const auto client = connect(state);
      if (!client) return unreadable(client.error());
      StoreTopic store(**client, store_topic_, {});
      if (const auto read = store.catch_up(); !read) return fail(read.error());
      if (!store.exists()) return unreadable({"the brokers do not show it"});
      if (store.denied()) return unreadable(*store.denied());
      return store.entries();
    }();
  }

  std::vector<Confirmation> confirm(std::span<const Write* const> writes,
                                    const State& stored) override {
    return confirm_writes([&] { return connect(stored); }, writes, stored);
  }

 private:
  std::vector<HostPort> addresses_of(const Broker& broker) const {
    std::vector<HostPort> addresses;
    for (const auto& [protocol, text] : broker.endpoints) {
      const auto address = parse_address(text);
      if (address && protocol == security_->protocol()) addresses.push_back(*address);
    }
    return addresses;
  }

  Result<Client*> connect(const State& state) {
    if (state.cluster_id.empty())
      return fail(ErrorCode::unsupported, "the cluster has no id to know its brokers by");
    const Instant start = Clock::now();
    if (start < failed_until_) return fail(failure_);
    std::vector<HostPort> addresses;
    for (const auto& [id, broker] : state.brokers)
      std::ranges::copy(addresses_of(broker), std::back_inserter(addresses));
    if (addresses.empty())
      return fail(ErrorCode::unavailable, "no live broker has a {} listener",
                  security_->protocol());

    if (client_ && client_->cluster_id() == state.cluster_id && client_->refresh())
      return &*client_;
    const auto refreshed =
        client_.emplace(addresses, security_, timeouts_, state.cluster_id).refresh();
    if (refreshed) return &*client_;
    client_.reset();
    failure_ = refreshed.error();
    failed_until_ = Clock::now() + (Clock::now() - start) * failure_cache_factor;
    return fail(failure_);
  }

  // This sends only ApiVersions, for a broker that we cannot log in to or that has no cluster id.
  // It may belong to another cluster, so a later release, which allows more writes, is not trusted.
  std::optional<KafkaVersion> release_before_1_0(const Broker& broker) const {
    for (const HostPort& address : addresses_of(broker)) {
      const auto connection =
          Connection::open_without_login(*security_, address, Clock::now() + timeouts_.connect);
      if (!connection) continue;
      const KafkaVersion release = infer_release(connection->apis());
      if (release < KafkaVersion{1, 0}) return release;
    }
    return std::nullopt;
  }

  // The release of each live broker that answers.
  std::map<BrokerId, KafkaVersion> read_releases(const State& state) {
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

  std::shared_ptr<const Security> security_;
  std::string store_topic_;
  Timeouts timeouts_;
  std::optional<Client> client_;
  Error failure_;
  Instant failed_until_{};
};

}  // namespace

std::shared_ptr<Inspector> open_inspector(const BackendOptions& options) {
  return std::make_shared<RegisteredBrokersInspector>(options);
}

}  // namespace topickeeper::kafka
