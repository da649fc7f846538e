#pragma once

#include <map>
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

// Removes the throttles that a run left behind because it died after its moves had ended.
struct RestoreThrottles {
  ResourceKey resource{};
  ThrottleRestore writes{};

  // The config write, without the keys that already have their original values.
  AlterConfig changes() const;
};

// Stores who owns a resource.
struct Claim {
  enum class Kind {
    existing_topic,
    intent,     // the topic is about to be created
    new_topic,  // the previous action creates the topic, and supplies its identity
  };

  ResourceKey resource{};
  std::string owner{};
  TopicIdentity identity{};
  std::optional<std::string> previous{};  // the owner entry that the write expects to find
  Kind kind = Kind::existing_topic;
};

// Removes a resource's owner entry.
struct Disown {
  ResourceKey resource{};
  std::string owner{};
  std::string previous{};
};

// Gives a SCRAM user the password that is in a file, and then stores its version. The executor
// reads the file, so the plan holds only its name.
struct WritePassword {
  ResourceKey resource{};
  std::string secret{};
  ConfigChange version{};
  std::optional<std::string> previous{};  // the password entry that the write expects to find
};

using Action =
    std::variant<CreateTopic, AddPartitions, AlterConfig, Reassign, CancelMoves, DeleteTopic, Claim,
                 Disown, RestoreThrottles, PutStoreEntry, ElectLeaders, WritePassword>;

// "create-topic".
std::string_view type_name(const Action& action);

// "add 6 partitions to orders".
std::string summarise(const Action& action);

// The stage at which an action may start, in a plan that changes the brokers' defaults.
WriteStage stage_of(const Action& action);

bool concerns_ownership(const Action& action);

enum class ChangeKind { create, update, remove };

struct ResourceChange {
  ResourceKey resource{};
  ChangeKind kind = ChangeKind::update;
  std::vector<Action> actions{};  // in the order in which they must happen; never empty
  std::string owner{};            // empty unless the settings have `owners`, here and below
};

// A store entry that the plan keeps up to date. It changes nothing that was declared, so it does
// not count as an action, and a failure to write it is only a warning.
struct StoreUpdate {
  PutStoreEntry put{};
  std::optional<ResourceKey> after{};  // the change that must have succeeded first
};

// A change that a safety rule holds back. Its resource, rule and key identify it.
struct Refusal {
  ResourceKey resource{};
  Rule rule{};
  std::string message{};
  std::string hint{};
  Location where{};
  std::string key{};  // tells apart one rule's refusals of one resource; usually a config key
  std::string owner{};
};

struct Warning {
  ResourceKey resource{};  // has no name if the warning is about the whole cluster
  std::string message{};
  std::optional<Rule> allowed{};  // the rule that was waived, if that is the reason
  std::string owner{};
};

// A topic or ACL inside an owner's boundary that no manifest declares. It is never removed.
struct Unmanaged {
  ResourceKey resource{};
  std::string owner{};
};

struct Load {
  int replicas = 0;
  int leaders = 0;  // preferred leaders
  std::optional<int64_t> bytes{};
  // A second. Both include replication, and what goes out counts for the preferred leader.
  std::optional<int64_t> bytes_in{};
  std::optional<int64_t> bytes_out{};
};

struct BrokerLoad {
  BrokerId broker = 0;
  std::string rack{};
  bool live = false;
  Load before{};
  Load after{};
  std::optional<int64_t> capacity{};
};

struct Throttle {
  int64_t bytes_per_second = 0;  // 0 is unlimited
  std::set<BrokerId> shared{};   // brokers in someone else's move, which keep their rates
};

enum class Origin { branch, existing };

// What `--base` found out. The first three lists run parallel to the plan's lists of those names.
struct Origins {
  std::vector<Origin> actions{};
  std::vector<Origin> refusals{};
  std::vector<Origin> warnings{};

  // What the base declares and the branch does not. Other resources than topics are listed only if
  // the plan does not delete them.
  std::vector<std::string> undeclared_topics{};
  std::vector<ResourceKey> undeclared_others{};
  std::set<std::string> stopped_owners{};  // whose manifests have the same errors in the base
};

// Each list is sorted by resource.
struct Plan {
  std::string cluster_id{};
  std::vector<ResourceChange> changes{};
  std::vector<Refusal> refusals{};
  std::vector<Warning> warnings{};
  std::vector<std::string> orphans{};           // owned, no longer declared, and not being pruned
  std::map<ResourceKey, std::string> paused{};  // with the drift that is not corrected
  std::vector<StoreUpdate> store_updates{};
  std::optional<Origins> origins{};
  std::optional<Duration> snapshot_age{};  // if it was planned against a snapshot
  bool from_manifests = true;
  std::vector<ConfigChange> settings_changes{};  // since `--base`, by path

  // These three are set only if the settings have `owners`.
  bool has_owners = false;
  ByName<Diagnostics> stopped_owners{};  // the errors in their manifests
  std::vector<Unmanaged> unmanaged{};
  // These four are set only if replicas move.
  Throttle throttle{};
  std::map<BrokerId, int64_t> disk_limits{};  // the most bytes that each broker may hold
  std::vector<BrokerLoad> loads{};
  std::optional<int64_t> busiest_broker_bytes{};  // the most that one broker sends or receives

  // The actions of every change, in order.
  auto actions() const {
    return changes | std::views::transform(&ResourceChange::actions) | std::views::join;
  }

  // Appends to the last change if that is for the same resource. Otherwise starts a new update.
  void add(Action action);

  // The shortest time that the copying can take under the throttle, if the sizes are known.
  std::optional<int64_t> copy_seconds() const {
    if (!busiest_broker_bytes || throttle.bytes_per_second == 0) return std::nullopt;
    return *busiest_broker_bytes / throttle.bytes_per_second + 1;
  }
};

// What became of one partition's move.
struct PartitionOutcome {
  enum class Kind { moved, moving, not_started, failed };

  int partition = 0;
  Kind kind = Kind::not_started;
  std::optional<std::string> problem{};
};

// The result of carrying out one action.
struct Outcome {
  enum class Kind {
    done,         // Kafka shows the result
    unconfirmed,  // it is stored, but the brokers could not be asked whether they applied it
    started,      // the write was accepted, and nobody waited for Kafka
    in_progress,  // a move has begun, and the next run carries on with it
    deferred,     // it has to wait for such a move
    failed,
    skipped,
  };

  Kind kind = Kind::skipped;
  std::string detail{};
  bool known_not_applied = false;  // it failed, and the write certainly did not happen

  TopicIdentity identity{};  // of the topic, as last seen
  bool conflict = false;     // it failed because someone else had changed what it expected
  std::vector<PartitionOutcome> partitions{};  // of a reassignment

  bool succeeded() const {
    return kind == Kind::done || kind == Kind::unconfirmed || kind == Kind::started;
  }
  bool is_error() const { return kind == Kind::failed || kind == Kind::skipped; }
};

}  // namespace topickeeper
