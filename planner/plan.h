#pragma once

#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "base/clock.h"
#include "base/diagnostic.h"
#include "cluster/store/throttles.h"
#include "cluster/writes.h"
#include "spec/rule.h"

namespace topickeeper {

// Clears what a run left set when it died after its moves had ended.
struct RestoreThrottles {
  ResourceKey resource{};
  ThrottleRestore writes{};

  // Without the keys that are already as they were found.
  AlterConfig changes() const;
};

// Records who owns a resource.
struct Claim {
  enum class Kind {
    existing_topic,
    intent,     // to create it
    new_topic,  // whose identity comes from the action before
  };

  ResourceKey resource{};
  std::string owner{};
  TopicIdentity identity{};
  std::optional<std::string> previous{};  // the record as it is expected to be
  Kind kind = Kind::existing_topic;
};

struct Disown {
  ResourceKey resource{};
  std::string owner{};
  std::string previous{};
};

using Action = std::variant<CreateTopic, AddPartitions, AlterConfig, Reassign, CancelMoves,
                            DeleteTopic, Claim, Disown, RestoreThrottles, PutStoreEntry>;

// "create-topic".
std::string_view type_name(const Action& action);

// "add 6 partitions to orders".
std::string summarise(const Action& action);

// When an action may start, if its plan changes the brokers' defaults.
WriteStage stage_of(const Action& action);

// Whether it only says who owns the resource.
bool concerns_ownership(const Action& action);

enum class ChangeKind { create, update, remove };

// All that happens to one resource.
struct ResourceChange {
  ResourceKey resource{};
  ChangeKind kind = ChangeKind::update;
  std::vector<Action> actions{};  // in the order in which they must happen; never empty
};

// One of topickeeper's own records that the plan keeps up to date. It changes nothing that was
// declared, so it is no action, and a failure to write it is only a warning.
struct StoreUpdate {
  PutStoreEntry put{};
  std::optional<ResourceKey> after{};  // the change that must have succeeded first
};

struct Refusal {
  ResourceKey resource{};
  Rule rule{};
  std::string message{};
  std::string hint{};
  Location where{};
};

struct Warning {
  ResourceKey resource{};  // with no name, it is about the cluster
  std::string message{};
  std::optional<Rule> allowed{};  // the rule that would have refused this without consent
};

struct Load {
  int replicas = 0;
  int leaders = 0;  // preferred ones
};

struct BrokerLoad {
  BrokerId broker = 0;
  std::string rack{};
  bool live = false;
  Load before{};
  Load after{};
};

struct Throttle {
  int64_t bytes_per_second = 0;  // 0 is unlimited
  std::set<BrokerId> shared{};   // busy with someone else's move, whose rate there stays
};

enum class Origin { branch, existing };

// What `--base` found out. The first three run parallel to the plan's lists of those names.
struct Origins {
  std::vector<Origin> actions{};
  std::vector<Origin> refusals{};
  std::vector<Origin> warnings{};
  std::vector<std::string>
      undeclared_topics{};  // topics that the base declares and the branch does not
  std::vector<ResourceKey>
      undeclared_others{};  // other resources of which that is true, and which stay
};

// Each list is sorted by resource.
struct Plan {
  std::string cluster_id{};
  std::vector<ResourceChange> changes{};
  std::vector<Refusal> refusals{};
  std::vector<Warning> warnings{};
  std::vector<std::string> orphans{};           // owned, no longer declared, and not being pruned
  std::map<ResourceKey, std::string> paused{};  // with the drift that is being left
  std::vector<StoreUpdate> store_updates{};
  std::optional<Origins> origins{};
  std::optional<Duration> snapshot_age{};  // if it was planned against a snapshot
  // Only if replicas move.
  Throttle throttle{};
  std::vector<BrokerLoad> loads{};
  std::optional<int64_t> busiest_broker_bytes{};  // the most that one broker sends or receives

  // Those of every change, in order.
  auto actions() const {
    return changes | std::views::transform(&ResourceChange::actions) | std::views::join;
  }

  // Adds to the last change, if that is of the action's resource, or else begins an update.
  void add(Action action);

  // The least that copying takes at the throttle, if that is known.
  std::optional<int64_t> copy_seconds() const {
    if (!busiest_broker_bytes || throttle.bytes_per_second == 0) return std::nullopt;
    return *busiest_broker_bytes / throttle.bytes_per_second + 1;
  }
};

// What became of one action.
struct Outcome {
  enum class Kind {
    done,         // Kafka shows the result
    unconfirmed,  // it is stored, and the brokers could not be asked whether they took it
    started,      // the write was accepted, and nobody waited for Kafka
    in_progress,  // a move has begun, and the next run carries on with it
    deferred,     // it has to wait for such a move
    failed,
    skipped,
  };

  Kind kind = Kind::skipped;
  std::string detail{};
  bool known_not_applied = false;  // of a failure: the write is known not to have happened

  TopicIdentity identity{};  // of the topic, as last seen

  bool succeeded() const {
    return kind == Kind::done || kind == Kind::unconfirmed || kind == Kind::started;
  }
  bool is_error() const { return kind == Kind::failed || kind == Kind::skipped; }
};

}  // namespace topickeeper
