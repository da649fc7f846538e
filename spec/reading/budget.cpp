#include "spec/reading/budget.h"

#include <exception>

#include <fmt/core.h>

namespace topickeeper::spec {
namespace {

struct BudgetExceeded : std::exception {};

struct BudgetLimit {
  size_t most;
  std::string_view verb;
  std::string_view unit;
  std::string_view hint;
};

constexpr std::array<BudgetLimit, Usage().size()> budget_limits = {{
    {max_total_values, "have", "values",
     "use fewer aliases, or exclude files that declare nothing"},
    {max_inherited_values, "inherit", "values",
     "shorten what they take from defaults, profiles and other documents"},
    {max_rechecked_values, "repeat", "values for their named clusters",
     "name fewer clusters under 'clusters', or shorten the topics that do"},
    {max_total_resources, "declare", "topics, ACLs and other resources",
     "use prefixed ACLs, or split the repository"},
    {max_total_replicas, "declare", "replicas", "check their partitions and replicationFactor"},
}};

}  // namespace

size_t count_values(const yaml::Node& node) {
  size_t count = count_as_values(node.text());
  for (const yaml::Node& item : node.items()) count += count_values(item);
  for (const auto& [key, value] : node.entries()) count += count_values(key) + count_values(value);
  return count;
}

void LoadBudget::run(const std::function<void()>& read) const {
  if (exceeded()) return;
  try {
    read();
  } catch (const BudgetExceeded&) {
    return;  // `exceeded` says why
  }
}

void LoadBudget::spend(Counted what, size_t amount, const Location& where) {
  if (!try_spend(what, amount, where) ||
      (all_owners_ && !all_owners_->try_spend(what, amount, where)))
    throw BudgetExceeded();
}

void LoadBudget::add(const Usage& usage) {
  for (size_t i = 0; i < usage.size(); ++i) try_spend(static_cast<Counted>(i), usage.at(i), {});
}

bool LoadBudget::try_spend(Counted what, size_t amount, const Location& where) {
  const auto& [most, verb, unit, hint] = budget_limits.at(static_cast<size_t>(what));
  const size_t limit = most * static_cast<size_t>(factor_);
  const std::lock_guard lock(mutex_);
  size_t& used = usage_.at(static_cast<size_t>(what));
  if (exceeded_) return false;
  if (amount <= limit - used) {
    used += amount;
    return true;
  }
  exceeded_ = {
      Severity::error, where,
      fmt::format("{} {} more than the limit of {} {}",
                  factor_ == 1 ? "the manifests" : "all owners together", verb, limit, unit),
      std::string(hint)};
  return false;
}

std::optional<Diagnostic> LoadBudget::exceeded() const {
  if (auto shared = all_owners_ ? all_owners_->exceeded() : std::nullopt) return shared;
  const std::lock_guard lock(mutex_);
  return exceeded_;
}

Usage LoadBudget::usage() const {
  const std::lock_guard lock(mutex_);
  return usage_;
}

}  // namespace topickeeper::spec
