#include <algorithm>
#include <array>
#include <limits>

#include "base/lookup.h"
#include "base/text.h"
#include "planner/rules/checks.h"

namespace topickeeper::checks {
namespace {

// A config's value in force. Empty if it is the broker's default, and that cannot be seen.
using Effective = std::optional<std::string>;

struct Transition {
  std::string_view key;
  Effective from;
  Effective to;
  bool compacted;

  std::string shown(const Effective& value) const {
    if (!value) return "the broker's default";
    const std::string human = human_config_value(key, *value);
    return human.empty() ? *value : human;
  }

  std::string today() const { return fmt::format("{} today", shown(from)); }

  // For keys that brokers rarely override, an unseen default is taken to be Kafka's own.
  std::string_view or_builtin(const Effective& value) const {
    return value ? std::string_view(*value) : builtin_default(key).value_or("");
  }
};

constexpr int64_t unlimited = std::numeric_limits<int64_t>::max();

// Negative means unlimited. A value that is not known is taken at its worst.
int64_t limit_of(std::optional<std::string_view> value, int64_t at_worst) {
  const auto number = value ? parse_integer(trim(*value)) : std::nullopt;
  if (!number) return at_worst;
  return *number < 0 ? unlimited : *number;
}

bool lowers(const Transition& t) { return limit_of(t.to, 0) < limit_of(t.from, unlimited); }

// Each returns the consequence in plain words, or nothing if no record is at risk.

std::string shorter_retention(const Transition& t) {
  if (!lowers(t)) return "";
  return fmt::format("records older than {} will be deleted; {}", t.shown(t.to), t.today());
}

std::string smaller_retention(const Transition& t) {
  if (!lowers(t)) return "";
  return fmt::format("records beyond {} in a partition will be deleted; {}", t.shown(t.to),
                     t.today());
}

std::string other_cleanup(const Transition& t) {
  if (t.from && t.to && same_config_value(t.key, *t.from, *t.to)) return "";
  const bool compacts = t.to && t.to->find("compact") != std::string::npos;
  return fmt::format("cleanup becomes {}, so {}; {}", t.shown(t.to),
                     compacts && !t.compacted
                         ? "all but the last record of each key will be deleted"
                         : "records that are kept now may be deleted",
                     t.today());
}

std::string earlier_compaction(const Transition& t) {
  if (!t.compacted) return "";
  if (limit_of(t.or_builtin(t.to), 0) >= limit_of(t.or_builtin(t.from), unlimited)) return "";
  return fmt::format("compaction may discard records after {}; {}", t.shown(t.to), t.today());
}

bool is_on(const Transition& t, const Effective& value) {
  return same_config_value(t.key, t.or_builtin(value), "true");
}

std::string unclean_elections(const Transition& t) {
  if (is_on(t, t.from) || !is_on(t, t.to)) return "";
  return "a replica that lacks acknowledged records may become leader, which discards them";
}

std::string remote_storage_off(const Transition& t) {
  if (!is_on(t, t.from) || is_on(t, t.to)) return "";
  return "records in remote storage will be deleted";
}

struct RiskyConfig {
  std::string_view key;
  std::string (*consequence)(const Transition&);
};

constexpr auto risky_configs = std::to_array<RiskyConfig>({
    {"retention.ms", shorter_retention},
    {"retention.bytes", smaller_retention},
    {"cleanup.policy", other_cleanup},
    {"delete.retention.ms", earlier_compaction},
    {"min.compaction.lag.ms", earlier_compaction},
    {"unclean.leader.election.enable", unclean_elections},
    {"remote.storage.enable", remote_storage_off},
});

}  // namespace

std::string consequence_of(std::string_view key, Effective from, Effective to, bool compacted) {
  const auto* risky = std::ranges::find(risky_configs, key, &RiskyConfig::key);
  return risky == risky_configs.end()
             ? ""
             : risky->consequence({key, std::move(from), std::move(to), compacted});
}

Objections data_loss(const TopicDiff& diff, const RuleContext& context) {
  const ConfigMap& defaults = context.state.defaults.config;
  Objections objections;
  for (const ConfigChange& change : diff.config_changes) {
    const std::string policy = value_in(diff.live->config, "cleanup.policy")
                                   .value_or(value_in(defaults, "cleanup.policy").value_or(""));
    const Effective inherited = value_in(defaults, change.key);
    // Where no broker sees the write, a removal is not left to rest on what some of them said.
    const Effective fallback = context.state.abilities.validates_configs ? inherited : std::nullopt;
    const Effective today = change.from ? change.from : inherited;
    const std::string consequence =
        consequence_of(change.key, today, change.to ? change.to : fallback,
                       policy.find("compact") != std::string::npos);
    if (consequence.empty()) continue;

    Objection& objection = objections.emplace_back();
    objection.message = fmt::format("{} {} on '{}': {}", change.to ? "changing" : "removing",
                                    change.key, diff.spec.name, consequence);
    if (!change.to) {
      objection.hint = fmt::format("to keep it, declare {}: {} (import writes it for you)",
                                   change.key, *change.from);
    }
    objection.where = diff.where_config(change.key);
    objection.key = change.key;
    if (today) objection.live_values.push_back(*today);
    if (!change.from) objection.live_values.emplace_back("default");
  }
  return objections;
}

}  // namespace topickeeper::checks
