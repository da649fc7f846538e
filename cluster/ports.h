#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/result.h"
#include "cluster/state.h"
#include "cluster/writes.h"

// What a back end provides. No port is thread-safe, and every call returns once it has gone the
// connection's timeout without progress.
namespace topickeeper {

class Port {
 public:
  Port() = default;
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;
  virtual ~Port() = default;
};

// What a command will show.
struct ListingRequest {
  TopicFilter wanted{};
  bool with_configs = true;
};

// Never writes, and never creates a topic by asking about it. A topic that is left out of a result
// does not exist; one that could not be read is there, marked `unreadable`.
class Reader : public virtual Port {
 public:
  // The brokers, every topic and every record, without the costlier facts.
  virtual Result<State> read_cluster() = 0;

  // The same, for showing topics and not for planning. Where that saves time, it leaves out the
  // records and what is not wanted, and brings the health of the rest along.
  virtual Result<State> read_listing(const ListingRequest& /*listing*/) { return read_cluster(); }

  // The brokers, and only these resources, which may repeat. A record name that ends in '/' stands
  // for its group.
  virtual Result<State> read_resources(std::span<const ResourceKey> resources) = 0;

  // Adds to `state` the leader and in-sync replicas of each partition of those named topics that
  // it holds.
  virtual Result<void> read_health(std::span<const std::string> names, State& state) = 0;

  // The topics that have a stored config, where one can outlive its topic and can be listed.
  virtual std::vector<std::string> list_configured_topics() { return {}; }

  // What the cluster holds, or may hold, that no manifest can declare, such as "the SCRAM
  // credentials of user alice". Never holds a secret.
  virtual std::vector<std::string> list_undeclarable() { return {}; }
};

struct WriteOutcome {
  enum class Kind {
    accepted,  // stored; Kafka may still have to act on it
    stale,     // not made: the cluster is not as the write expects
    rejected,  // not made, and trying again would not help
    retry,     // not made yet, or not known to be; sending it again is safe
  };

  Kind kind = Kind::accepted;
  std::string reason{};
};

class Writer : public virtual Port {
 public:
  // Checks each write against a fresh read, atomically where the back end can, and makes those
  // whose expectation holds. Returns one outcome per write, in order; one failing does not stop
  // the others. Precondition: no two writes are about the same resource.
  virtual std::vector<WriteOutcome> write(std::span<const Write> writes) = 0;

  // The most writes that one call should be given. The longer it takes, the older its read.
  virtual size_t batch_size() const { return 2000; }
};

// What the brokers say of a write that was made behind their backs.
struct Confirmation {
  enum class Kind {
    confirmed,
    pending,      // some broker does not show it yet
    unavailable,  // some broker cannot be asked, and those that can show it
  };

  Kind kind = Kind::confirmed;
  std::string reason{};
};

// What only the brokers themselves can tell. Each call adds to `state` what it can find out about
// the named topics that `state` holds. None fails: what cannot be found out stays unknown.
class Inspector : public virtual Port {
 public:
  virtual void read_usage(std::span<const std::string> names, State& state) = 0;
  virtual void read_sizes(std::span<const std::string> names, State& state) = 0;
  virtual void read_defaults(State& state) = 0;

  // The topics that these brokers keep logs of, even those that we may not describe.
  virtual std::set<std::string> list_hosted_topics(std::span<const BrokerId> /*brokers*/,
                                                   const State& /*state*/) {
    return {};
  }

  // Sets `store_topic_entries`, if that topic is not this back end's own store.
  virtual void read_store_topic(State& /*state*/) {}

  // Whether the brokers serve what `stored`, a fresh read, shows of each write. One answer per
  // write, in order. Never waits for them. A back end that reads from the brokers has no need.
  virtual std::vector<Confirmation> confirm(std::span<const Write* const> writes,
                                            const State& /*stored*/) {
    return std::vector<Confirmation>(writes.size());
  }
};

// The ports of one cluster. Each keeps alive the connection that they share.
struct Backend {
  std::shared_ptr<Reader> reader{};
  std::shared_ptr<Inspector> inspector{};
  std::shared_ptr<Writer> writer{};
};

// Adds to `state` what `needs` asks for.
Result<void> read_required_facts(Reader& reader, Inspector& inspector, const RequiredFacts& needs,
                                 State& state);

}  // namespace topickeeper
