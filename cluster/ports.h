#pragma once

#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/result.h"
#include "cluster/state.h"
#include "cluster/writes.h"

// The interfaces that a back end implements. No port is thread-safe. Every call returns once it has
// made no progress for the length of the connection's timeout.
namespace topickeeper {

class Port {
 public:
  Port() = default;
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;
  virtual ~Port() = default;
};

// The topics and details that a listing command will show.
struct ListingRequest {
  TopicFilter wanted{};
  bool with_configs = true;
};

// A write whose result is awaited.
struct SentWrite {
  const Write* write = nullptr;
  bool accepted = false;  // otherwise the read must also show whether its expectation holds
  bool with_health = false;
};

struct WriteResults {
  State state{};
  std::optional<std::string> unreached{};  // why some live broker had no part in the read
};

// Never writes, and never auto-creates a topic. A topic that is missing from a result does not
// exist. A topic that could not be read is included, with `unreadable` set.
class Reader : public virtual Port {
 public:
  // Reads the brokers, all topics and all store entries, but none of the `RequiredFacts`.
  virtual Result<State> read_cluster() = 0;

  // Like `read_cluster`, but only for display, never for planning. To save time, a back end may
  // omit the store entries and the unwanted topics, and may include partition health.
  virtual Result<State> read_listing(const ListingRequest& /*listing*/) { return read_cluster(); }

  // Reads the brokers and the given resources, which may contain duplicates. A store entry name
  // that ends in '/' selects the whole group.
  virtual Result<State> read_resources(std::span<const ResourceKey> resources) = 0;

  // Adds the leader and in-sync replicas of each partition to `state`, for the named topics that
  // `state` holds.
  virtual Result<void> read_health(std::span<const std::string> names, State& state) = 0;

  // The same, for a report. It may give one broker's view, without waiting for the others to agree.
  virtual Result<void> read_recent_health(std::span<const std::string> names, State& state) {
    return read_health(names, state);
  }

  // Reads enough to tell whether each write has taken effect, and never waits for that. A back end
  // may leave out the fields that a write does not concern. If its brokers differ in the others,
  // the resource is unreadable.
  virtual Result<WriteResults> read_results(std::span<const SentWrite> writes);

  // Lists the topics that have a stored config. Only ZooKeeper implements this, because there a
  // config can outlive its topic.
  virtual std::vector<std::string> list_configured_topics() { return {}; }

  // Describes what the cluster holds, or may hold, that no manifest can declare, such as "the SCRAM
  // credentials of user alice". The result never contains a secret.
  virtual std::vector<std::string> list_undeclarable() { return {}; }
};

struct WriteOutcome {
  enum class Kind {
    accepted,   // stored; Kafka may still have to act on it
    stale,      // not made: the cluster is not as the write expects
    rejected,   // not made, and trying again would not help
    retry,      // not made yet, or not known to be; sending it again is safe
    too_large,  // not made: one request cannot hold it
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

  // The maximum number of writes for one call. A larger batch takes longer, so its last writes are
  // checked against an older read.
  virtual size_t batch_size() const { return 2000; }
};

// Whether the brokers have picked up a write that was made directly in ZooKeeper.
struct Confirmation {
  enum class Kind {
    confirmed,
    pending,      // some broker does not show it yet
    unavailable,  // some broker cannot be asked, and all the others show it
  };

  Kind kind = Kind::confirmed;
  std::string reason{};
};

// Reads facts that only the brokers know. Each call adds to `state` what it can find out about the
// named topics that `state` holds. No call fails: a fact that cannot be read stays unknown.
class Inspector : public virtual Port {
 public:
  virtual void read_usage(std::span<const std::string> names, State& state) = 0;
  virtual void read_sizes(std::span<const std::string> names, State& state) = 0;
  // Covers the live brokers, and whatever is known of the `down` ones.
  virtual void read_defaults(const std::set<BrokerId>& down, State& state) = 0;

  // Sets `disks`, for the live brokers that answer.
  virtual void read_disks(State& /*state*/) {}

  // Covers every topic in `state`, apart from the partitions whose leader does not answer.
  virtual OffsetSample read_offsets(const State& /*state*/) { return {}; }

  // Lists the topics that have logs on these brokers, including topics that we may not describe.
  virtual std::set<std::string> list_hosted_topics(std::span<const BrokerId> /*brokers*/,
                                                   const State& /*state*/) {
    return {};
  }

  // Sets `down_racks`. ZooKeeper forgets a broker's rack when the broker stops.
  virtual void read_down_racks(State& /*state*/) {}

  // Sets `store_topic_entries`. A back end whose own store is that topic does nothing.
  virtual void read_store_topic(State& /*state*/) {}

  // Checks, without waiting, whether the brokers already show each write as it appears in `stored`,
  // a fresh read. Returns one answer per write, in order. A back end that reads from the brokers
  // need not override this.
  virtual std::vector<Confirmation> confirm(std::span<const Write* const> writes,
                                            const State& /*stored*/) {
    return std::vector<Confirmation>(writes.size());
  }
};

// The ports of one cluster. Each of them keeps the shared connection alive.
struct Backend {
  std::shared_ptr<Reader> reader{};
  std::shared_ptr<Inspector> inspector{};
  std::shared_ptr<Writer> writer{};
};

// Replaces `state` with a fresh read, but keeps its `figures`.
Result<void> read_cluster_again(Reader& reader, State& state);

Result<void> read_required_facts(Reader& reader, Inspector& inspector,
                                 const RequiredFacts& required, State& state);

}  // namespace topickeeper
