#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace topickeeper {

// The safety rules by name. What each one refuses is in planner/rules.
enum class Rule {
  partition_shrink,
  internal_topic,
  name_collision,
  placement,
  invalid_config,
  incomplete,
  protected_topic,
  policy,
  busy,
  unreadable,
  data_loss,
  min_isr,
  reduce_replication,
  delete_nonempty,
  delete_in_use,
  mass_delete,
  other_owner,
  internal_moves,
  lockout,
  disk_full,
  boundary,
};

// For example, "partition-shrink".
std::string_view to_string(Rule rule);

std::optional<Rule> parse_rule(std::string_view name);

bool is_waivable(Rule rule);
std::vector<std::string_view> waivable_rule_names();

// Parses an item of `allow`. Fails if the rule is unknown or cannot be waived.
Result<Rule> parse_waivable_rule(std::string_view name);

}  // namespace topickeeper
