#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string_view>

namespace topickeeper::testing {

enum class Fault {
  crash_before_write,
  crash_after_write,
  interrupt,
  lost_request,
  lost_reply,
  failed_read,
  expired_session,
  stale_read,
  broker_down,
  controller_failover,
  concurrent_writer,
  producer,
  two_leaders,
  changed_default,
  pause,
  second_owner,
  operator_command,
  slow_copies,
  lapsed_heartbeat,
};

inline constexpr auto fault_names = std::to_array<std::string_view>(
    {"crash before a write", "crash after a write", "interrupt", "lost request", "lost reply",
     "failed read", "expired session", "stale read", "broker down", "controller failover",
     "rival admin", "producer or consumer", "two leaders", "changed broker default", "pause",
     "second owner", "operator's command", "slow copies", "lapsed heartbeat"});

inline std::string_view name_of(Fault fault) { return fault_names.at(static_cast<size_t>(fault)); }

// Combinations of events that the seeds have to reach.
inline constexpr auto situation_names = std::to_array<std::string_view>(
    {"auto-created topic", "commit in mid-move", "crash in a sweep", "fenced write",
     "frozen at a throttle", "write by a deposed leader", "rival between check and write",
     "namesake", "election", "consent on an entry", "emergency increase",
     "override before a lower default", "second entry of a topic", "resumed by another owner",
     "runner back after a lapse", "new rate for a running move", "order restored after a cancel"});

inline constexpr auto action_names = std::to_array<std::string_view>(
    {"create-topic", "add-partitions", "alter-config", "reassign", "cancel-moves", "delete-topic",
     "claim-topic", "release-topic", "restore-throttles", "create-acl", "delete-acl", "claim-quota",
     "release-quota", "claim-broker"});

// How often each thing happened, by name. The names must be string literals.
using Counts = std::map<std::string_view, int64_t>;

struct Coverage {
  Counts faults;
  Counts situations;
  Counts actions;  // those that were reported as done
  Counts limits;   // cases in which docs/simulation.md promises less
};

}  // namespace topickeeper::testing
