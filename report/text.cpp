#include "report/text.h"

#include <algorithm>
#include <set>

#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"
#include "cluster/config/catalogue.h"
#include "report/diagnostics.h"
#include "report/load_bars.h"

namespace topickeeper {
namespace {

// Resources by what happens to them.
struct Tally {
  std::set<ResourceKey> added;
  std::set<ResourceKey> changed;
  std::set<ResourceKey> destroyed;

  void count(const Action& action) {
    const ResourceKey resource = resource_of(action);
    const auto* claim = std::get_if<Claim>(&action);
    const std::string_view type = type_name(action);
    if (type == "create-topic" || type == "create-acl") {
      changed.erase(resource);
      added.insert(resource);
    } else if (type == "delete-topic" || type == "delete-acl") {
      destroyed.insert(resource);
      changed.erase(resource);
    } else if (!destroyed.contains(resource) &&
               (!claim || claim->of == Claim::Of::existing_topic)) {
      changed.insert(resource);
    }
  }
};

std::string refused_clause(const Plan& plan) {
  std::set<ResourceKey> refused;
  for (const Refusal& refusal : plan.refusals) refused.insert(refusal.resource);
  return refused.empty() ? "" : fmt::format(" {} refused.", refused.size());
}

// The indented lines under a resource's heading.
class DetailLines {
 public:
  explicit DetailLines(Style style) : style_(style) {}

  std::string operator()(const CreateTopic& create) const {
    std::string text = added("partitions", count_or_default(create.partitions)) +
                       added("replicationFactor", count_or_default(create.replication_factor)) +
                       replicas(create.assignment);
    for (const auto& [key, value] : create.config) text += added(key, with_human_form(key, value));
    return text;
  }

  std::string operator()(const AddPartitions& add) const {
    return changed("partitions", std::to_string(add.existing.size()),
                   std::to_string(add.existing.size() + add.count)) +
           replicas(add.added);
  }

  std::string operator()(const AlterConfig& alter) const {
    if (alter.resource.kind == ResourceKind::acl) return "";
    std::string text;
    for (const auto& [key, from, to] : alter.changes) {
      if (from && to) {
        text += changed(key, with_human_form(key, *from), with_human_form(key, *to));
      } else if (to) {
        text += added(key, with_human_form(key, *to));
      } else {
        text += line(style_.red("-"), key, with_human_form(key, from.value_or("")));
      }
    }
    return text;
  }

  std::string operator()(const Reassign& reassign) const {
    constexpr size_t most_listed = 12;
    std::string text = reassign.resumed ? remark("finishes a move that an earlier run began") : "";
    for (const Move& move :
         std::span(reassign.moves).first(std::min(reassign.moves.size(), most_listed))) {
      text += changed(fmt::format("partition {}", move.partition), to_string(move.from),
                      to_string(move.to));
    }
    if (reassign.moves.size() > most_listed) {
      text += remark(fmt::format("and {} more partitions", reassign.moves.size() - most_listed));
    }
    return text;
  }

  std::string operator()(const RestoreThrottles& restore) const {
    return remark("restores the throttles that an earlier move set") +
           (*this)(restore.writes.config.value_or(AlterConfig()));
  }

  std::string operator()(const CancelMoves& cancel) const {
    return remark(fmt::format("cancels the move of partition {}", join(cancel.partitions, ", ")));
  }

  std::string operator()(const PutRecord& put) const {
    return remark(printable(put.to.value_or("removed")));
  }

  std::string operator()(const Claim& claim) const {
    return claim.of == Claim::Of::intent ? "" : added("owner", claim.owner);
  }

  std::string operator()(const Release& release) const {
    return line(style_.red("-"), "owner", release.owner);
  }

  std::string operator()(const DeleteTopic& deletion) const {
    return remark(printable(deletion.note)) +
           line(style_.red("-"), "partitions", std::to_string(deletion.partitions));
  }

 private:
  static std::string line(const std::string& sign, std::string_view key, std::string_view value) {
    return fmt::format("      {} {} = {}\n", sign, printable(key), printable(value));
  }

  static std::string count_or_default(int count) {
    return count == 0 ? "(the broker's default)" : std::to_string(count);
  }

  std::string remark(std::string_view text) const {
    return style_.dim(fmt::format("      # {}", text)) + "\n";
  }

  std::string added(std::string_view key, std::string_view value) const {
    return line(style_.green("+"), key, value);
  }

  std::string changed(std::string_view key, std::string_view from, std::string_view to) const {
    return line(style_.yellow("~"), key, fmt::format("{} -> {}", from, to));
  }

  std::string replicas(const Assignment& assignment) const {
    if (assignment.empty()) return "";
    constexpr size_t most_listed = 6;
    std::vector<std::string> lists(assignment.size());
    for (size_t i = 0; i < std::min(most_listed, lists.size()); ++i)
      lists[i] = to_string(assignment[i]);
    return added("replicas", join_some(lists, most_listed));
  }

  Style style_;
};

std::string heading(const ResourceKey& resource, const Tally& tally, Style style) {
  const std::string title = style.bold(printable(to_string(resource)));
  if (tally.added.contains(resource)) {
    return fmt::format("  {} {} will be created\n", style.green("+"), title);
  }
  if (tally.destroyed.contains(resource)) {
    return fmt::format("  {} {} will be {}\n", style.red("-"), title, style.red("destroyed"));
  }
  return fmt::format("  {} {} will be updated in place\n", style.yellow("~"), title);
}

Tally tally_of(const Plan& plan) {
  Tally tally;
  for (const Action& action : plan.actions) tally.count(action);
  return tally;
}

}  // namespace

std::string with_human_form(std::string_view key, std::string_view value) {
  const std::string human = human_config_value(key, value);
  return human.empty() ? std::string(value) : fmt::format("{} ({})", value, human);
}

std::string move_summary(const Plan& plan) {
  int partitions = 0;
  int copies = 0;
  int64_t bytes = 0;
  for (const Action& action : plan.actions) {
    const auto* reassign = std::get_if<Reassign>(&action);
    if (!reassign) continue;
    partitions += count_of(reassign->moves);
    bytes += reassign->bytes.value_or(0);
    for (const Move& move : reassign->moves) copies += count_of(move.added());
  }
  std::string text = fmt::format("Moves: {}, {} to copy", counted(partitions, "partition"),
                                 counted(copies, "replica"));
  if (copies == 0) return text + ".";
  const int64_t rate = plan.throttle.bytes_per_second;
  if (plan.busiest_broker_bytes) text += fmt::format(" ({})", rough_size(bytes));
  if (rate == 0) return text + ", unthrottled.";
  text += fmt::format(" at up to {}/s a broker", exact_size(rate));
  if (!plan.busiest_broker_bytes) return text + ".";
  return fmt::format("{}: about {}.", text, rough_duration(1000 * plan.copy_seconds().value_or(0)));
}

std::string plan_summary(const Plan& plan) {
  if (plan.actions.empty() && plan.refusals.empty()) {
    return plan.warnings.empty() ? "No changes. The cluster matches the manifests." : "No changes.";
  }
  const Tally tally = tally_of(plan);
  return fmt::format("Plan: {} to add, {} to change, {} to destroy.{}", tally.added.size(),
                     tally.changed.size(), tally.destroyed.size(), refused_clause(plan));
}

std::string plan_text(const Plan& plan, Style style) {
  const Tally tally = tally_of(plan);
  std::string text;
  if (plan.snapshot_age)
    text += fmt::format("Planned against a snapshot taken {} ago.\n\n",
                        rough_duration(plan.snapshot_age->count()));
  const auto existing = [&](std::vector<Origin> Origins::*list, size_t index,
                            std::string_view indent) {
    const bool was_there = plan.origins && ((*plan.origins).*list)[index] == Origin::existing;
    return was_there
               ? style.dim(fmt::format("{}# existing drift, not from this branch:", indent)) + "\n"
               : "";
  };
  for (size_t i = 0; i < plan.actions.size(); ++i) {
    const ResourceKey resource = resource_of(plan.actions[i]);
    if (i == 0 || resource != resource_of(plan.actions[i - 1])) {
      text += (i == 0 ? "" : "\n") + heading(resource, tally, style);
    }
    text +=
        existing(&Origins::actions, i, "      ") + std::visit(DetailLines(style), plan.actions[i]);
  }
  if (!plan.actions.empty()) text += "\n";
  if (!plan.loads.empty())
    text += load_bars(plan.loads, style) + "\n" + move_summary(plan) + "\n\n";
  for (const Warning& warning : plan.warnings) {
    text += fmt::format(
        "{} {}{}\n", style.yellow("warning:"), printable(warning.message),
        warning.allowed ? fmt::format(" [{}, allowed]", to_string(*warning.allowed)) : "");
  }
  if (!plan.warnings.empty()) text += "\n";
  for (size_t i = 0; i < plan.refusals.size(); ++i)
    text += existing(&Origins::refusals, i, "") + refusal_text(plan.refusals[i], style) + "\n";
  if (plan.origins && !plan.origins->removed.empty()) {
    text += fmt::format("This branch no longer declares: {}\n\n",
                        printable(join(plan.origins->removed, ", ")));
  }
  return text + style.bold(plan_summary(plan)) + "\n";
}

std::string outcomes_text(const Plan& plan, std::span<const Outcome> outcomes, Style style) {
  std::string text;
  Tally tally;
  int failed = 0;
  int skipped = 0;
  bool unconfirmed = false;
  for (size_t i = 0; i < outcomes.size(); ++i) {
    const auto note = [&](const std::string& label) {
      text += fmt::format("{} {}: {}\n", label, printable(summarise(plan.actions[i])),
                          printable(outcomes[i].detail));
    };
    switch (outcomes[i].kind) {
      case Outcome::Kind::underway:
      case Outcome::Kind::deferred:
        unconfirmed = true;
        note(style.yellow(outcomes[i].kind == Outcome::Kind::underway ? "under way:" : "later:"));
        break;
      case Outcome::Kind::started:
        unconfirmed = true;
        [[fallthrough]];
      case Outcome::Kind::done:
        tally.count(plan.actions[i]);
        break;
      case Outcome::Kind::failed:
        ++failed;
        note(style.red("failed:"));
        break;
      case Outcome::Kind::skipped:
        ++skipped;
        note(style.yellow("skipped:"));
        break;
    }
  }
  const bool whole = failed == 0 && skipped == 0 && plan.refusals.empty();
  std::string closing = "Apply incomplete";
  if (whole) closing = unconfirmed ? "Writes accepted" : "Apply complete";
  closing += fmt::format(": {} added, {} changed, {} destroyed.", tally.added.size(),
                         tally.changed.size(), tally.destroyed.size());
  if (failed > 0) closing += fmt::format(" {} failed.", counted(failed, "action"));
  if (skipped > 0) closing += fmt::format(" {} skipped.", counted(skipped, "action"));
  closing += refused_clause(plan);
  if (unconfirmed) closing += " Did not wait for Kafka to act.";
  return "\n" + text + style.bold(whole ? style.green(closing) : style.red(closing)) + "\n";
}

}  // namespace topickeeper
