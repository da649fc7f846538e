#include "report/text/plan.h"

#include <algorithm>
#include <functional>
#include <set>

#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"
#include "cluster/config/catalogue.h"
#include "planner/resources/resource_type.h"
#include "report/text/diagnostics.h"
#include "report/text/load_bars.h"

namespace topickeeper {
namespace {

// Resources by what happens to them.
struct Tally {
  int added = 0;
  int changed = 0;
  int destroyed = 0;

  void count(ChangeKind kind) {
    added += kind == ChangeKind::create;
    changed += kind == ChangeKind::update;
    destroyed += kind == ChangeKind::remove;
  }
};

std::string refused_clause(const Plan& plan) {
  std::set<ResourceKey> refused;
  for (const Refusal& refusal : plan.refusals) refused.insert(refusal.resource);
  return refused.empty() ? "" : fmt::format(" {} refused.", refused.size());
}

// Adds the indented lines under a resource's heading to a text.
class DetailLines {
 public:
  DetailLines(std::string& text, Style style) : text_(text), style_(style) {}

  void operator()(const CreateTopic& create) {
    added("partitions", count_or_default(create.partitions));
    added("replicationFactor", count_or_default(create.replication_factor));
    replicas(create.assignment);
    for (const auto& [key, value] : create.config) added(key, with_human_form(key, value));
  }

  void operator()(const AddPartitions& add) {
    changed("partitions", std::to_string(add.existing.size()),
            std::to_string(add.existing.size() + add.count));
    replicas(add.added);
  }

  void operator()(const AlterConfig& alter) {
    if (alter.resource.kind == ResourceKind::acl) return;
    for (const auto& [key, from, to] : alter.changes) {
      if (from && to) {
        changed(key, with_human_form(key, *from), with_human_form(key, *to));
      } else if (to) {
        added(key, with_human_form(key, *to));
      } else {
        removed(key, with_human_form(key, from.value_or("")));
      }
    }
  }

  void operator()(const Reassign& reassign) {
    constexpr size_t most_listed = 12;
    if (reassign.resumed) remark("finishes a move that an earlier run began");
    for (const Move& move :
         std::span(reassign.moves).first(std::min(reassign.moves.size(), most_listed))) {
      changed(fmt::format("partition {}", move.partition), to_string(move.from),
              to_string(move.to));
    }
    if (reassign.moves.size() > most_listed)
      remark(fmt::format("and {} more partitions", reassign.moves.size() - most_listed));
  }

  void operator()(const RestoreThrottles& restore) {
    remark("restores the throttles that an earlier move set");
    (*this)(restore.changes());
  }

  void operator()(const CancelMoves& cancel) {
    remark(fmt::format("cancels the move of partition {}", join(cancel.partitions, ", ")));
  }

  void operator()(const PutStoreEntry& put) { remark(printable(put.to.value_or("removed"))); }

  void operator()(const Claim& claim) {
    if (claim.kind != Claim::Kind::intent) added("owner", claim.owner);
  }

  void operator()(const Disown& disown) { removed("owner", disown.owner); }

  void operator()(const DeleteTopic& deletion) {
    remark(printable(deletion.note));
    removed("partitions", std::to_string(deletion.partitions));
  }

 private:
  static std::string count_or_default(int count) {
    return count == 0 ? "(the broker's default)" : std::to_string(count);
  }

  void line(std::string_view sign, std::string_view key, std::string_view value) {
    append_all(text_, "      ", sign, " ", printable(key), " = ", printable(value), "\n");
  }

  void remark(std::string_view text) {
    append_all(text_, style_.dim(fmt::format("      # {}", text)), "\n");
  }

  void added(std::string_view key, std::string_view value) { line(style_.green("+"), key, value); }
  void removed(std::string_view key, std::string_view value) { line(style_.red("-"), key, value); }

  void changed(std::string_view key, std::string_view from, std::string_view to) {
    line(style_.yellow("~"), key, fmt::format("{} -> {}", from, to));
  }

  void replicas(const Assignment& assignment) {
    if (assignment.empty()) return;
    const size_t listed = std::min<size_t>(6, assignment.size());
    std::string lists;
    for (const Replicas& replicas : std::span(assignment).first(listed)) {
      lists += lists.empty() ? "[" : ", [";
      append_joined(lists, replicas, ", ");
      lists += ']';
    }
    if (listed < assignment.size())
      append_all(lists, " and ", std::to_string(assignment.size() - listed), " more");
    added("replicas", lists);
  }

  std::string& text_;
  Style style_;
};

void append_heading(std::string& text, const ResourceChange& change, Style style) {
  const std::string title = style.bold(printable(to_string(change.resource)));
  if (change.kind == ChangeKind::create) {
    append_all(text, "  ", style.green("+"), " ", title, " will be created\n");
  } else if (change.kind == ChangeKind::remove) {
    append_all(text, "  ", style.red("-"), " ", title, " will be ",
               style.red(type_of(change.resource.kind).effect_of_removal), "\n");
  } else {
    append_all(text, "  ", style.yellow("~"), " ", title, " will be updated in place\n");
  }
}

// A resource is added or destroyed only if more than the record of its owner succeeded.
Tally tally_of_outcomes(const Plan& plan, std::span<const Outcome> outcomes) {
  Tally tally;
  auto outcome = outcomes.begin();
  for (const ResourceChange& change : plan.changes) {
    bool happened = false;
    for (const Action& action : change.actions) {
      const bool counts = change.kind == ChangeKind::update || !concerns_ownership(action);
      happened = ((outcome++)->succeeded() && counts) || happened;
    }
    if (happened) tally.count(change.kind);
  }
  return tally;
}

}  // namespace

std::string with_human_form(std::string_view key, std::string_view value) {
  const auto human = human_config_value(key, value);
  return human ? fmt::format("{} ({})", value, *human) : std::string(value);
}

std::string move_summary(const Plan& plan) {
  int partitions = 0;
  int copies = 0;
  int64_t bytes = 0;
  for (const Action& action : plan.actions()) {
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
  if (plan.changes.empty() && plan.refusals.empty()) {
    const bool matches = plan.warnings.empty() && left_summary(plan).empty();
    return matches ? "No changes. The cluster matches the manifests." : "No changes.";
  }
  Tally tally;
  for (const ResourceChange& change : plan.changes) tally.count(change.kind);
  return fmt::format("Plan: {} to add, {} to change, {} to destroy.{}", tally.added, tally.changed,
                     tally.destroyed, refused_clause(plan));
}

std::vector<std::string> undeclared_by_branch(const Plan& plan) {
  if (!plan.origins) return {};
  std::vector<std::string> names = plan.origins->undeclared_topics;
  for (const ResourceKey& resource : plan.origins->undeclared_others)
    names.push_back(to_string(resource));
  return names;
}

std::string left_summary(const Plan& plan) {
  if (!plan.origins) return "";
  std::vector<std::string> parts;
  for (const ResourceType* type : resource_types()) {
    const auto count =
        std::ranges::count(plan.origins->undeclared_others, type->kind, &ResourceKey::kind);
    if (count == 0) continue;
    parts.push_back(fmt::format("{} no longer declared, but {}.", counted(count, type->noun),
                                type->effect_if_undeclared));
  }
  return join(parts, " ");
}

std::string unconfirmed_summary(std::span<const Outcome> outcomes) {
  const auto first = std::ranges::find(outcomes, Outcome::Kind::unconfirmed, &Outcome::kind);
  if (first == outcomes.end()) return "";
  const auto count = std::ranges::count(outcomes, Outcome::Kind::unconfirmed, &Outcome::kind);
  return fmt::format("{} stored in ZooKeeper, but unconfirmed: {}", counted(count, "action"),
                     printable(first->detail));
}

std::string plan_text(const Plan& plan, Style style) {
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
  size_t index = 0;
  for (const ResourceChange& change : plan.changes) {
    append_heading(text, change, style);
    for (const Action& action : change.actions) {
      text += existing(&Origins::actions, index++, "      ");
      std::visit(DetailLines(text, style), action);
    }
    text += "\n";
  }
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
  if (const std::vector<std::string> names = undeclared_by_branch(plan); !names.empty()) {
    text += fmt::format("This branch no longer declares: {}\n\n", printable(join(names, ", ")));
  }
  const std::string left = left_summary(plan);
  append_all(text, style.bold(plan_summary(plan) + (left.empty() ? "" : " " + left)), "\n");
  return text;
}

std::string outcomes_text(const Plan& plan, std::span<const Outcome> outcomes, Style style) {
  std::string text;
  int failed = 0;
  int skipped = 0;
  bool waited = true;
  size_t index = 0;
  for (const Action& action : plan.actions()) {
    const Outcome& outcome = outcomes[index++];
    const auto note = [&](const std::string& label) {
      text += fmt::format("{} {}: {}\n", label, printable(summarise(action)),
                          printable(outcome.detail));
    };
    switch (outcome.kind) {
      case Outcome::Kind::in_progress:
      case Outcome::Kind::deferred:
        waited = false;
        note(style.yellow(outcome.kind == Outcome::Kind::in_progress ? "under way:" : "later:"));
        break;
      case Outcome::Kind::started:
        waited = false;
        break;
      case Outcome::Kind::done:
      case Outcome::Kind::unconfirmed:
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
  const std::string unconfirmed = unconfirmed_summary(outcomes);
  const bool whole = failed == 0 && skipped == 0 && plan.refusals.empty();
  std::string closing = "Apply incomplete";
  if (whole) closing = waited && unconfirmed.empty() ? "Apply complete" : "Writes accepted";
  const Tally tally = tally_of_outcomes(plan, outcomes);
  closing += fmt::format(": {} added, {} changed, {} destroyed.", tally.added, tally.changed,
                         tally.destroyed);
  if (failed > 0) closing += fmt::format(" {} failed.", counted(failed, "action"));
  if (skipped > 0) closing += fmt::format(" {} skipped.", counted(skipped, "action"));
  closing += refused_clause(plan);
  if (!unconfirmed.empty()) {
    text += fmt::format("{} {}\n", style.yellow("warning:"), unconfirmed);
    closing += " Unconfirmed by the brokers.";
  }
  if (!waited) closing += " Did not wait for Kafka to act.";
  return "\n" + text + style.bold(whole ? style.green(closing) : style.red(closing)) + "\n";
}

}  // namespace topickeeper
