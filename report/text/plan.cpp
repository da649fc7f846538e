#include "report/text/plan.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <set>

#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"
#include "cluster/config/catalogue.h"
#include "cluster/resources/entities.h"
#include "planner/commands/reassign.h"
#include "planner/resources/resource_type.h"
#include "report/status/text.h"
#include "report/text/diagnostics.h"
#include "report/text/load_bars.h"

namespace topickeeper {
namespace {

struct ChangeCounts {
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

// "604800000 (7d)".
std::string with_human_form(std::string_view key, std::string_view value) {
  const auto human = human_config_value(key, value);
  return human ? fmt::format("{} ({})", value, *human) : std::string(value);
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
    if (!has_config_keys(alter.resource.kind)) return;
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
    if (reassign.follow_up) return comment("updates the throttles to match");
    if (reassign.resumed) comment("finishes a move that an earlier run began");
    list_moves(reassign.moves, [&](const Move& move) {
      changed(fmt::format("partition {}", move.partition), to_string(move.from),
              to_string(move.to));
    });
  }

  void operator()(const RestoreThrottles& restore) {
    comment("restores the throttles that an earlier move set");
    (*this)(restore.changes());
  }

  void operator()(const CancelMoves& cancel) {
    comment(fmt::format("cancels the move of partition {}", join(cancel.partitions, ", ")));
  }

  void operator()(const ElectLeaders& elect) {
    const auto numbers = transformed(elect.partitions, [](int one) { return std::to_string(one); });
    comment(fmt::format("elects the preferred leader of partition {}", join_some(numbers, 20)));
  }

  void operator()(const PutStoreEntry& put) {
    const auto edit = as_move_entry_edit(put);
    if (!edit) return comment(printable(put.to.value_or("removed")));
    if (edit->old_throttle != edit->new_throttle)
      changed("throttle", throttle_text(edit->old_throttle), throttle_text(edit->new_throttle));
    list_moves(edit->cancelled, [&](const Move& move) {
      removed(fmt::format("move of partition {}", move.partition),
              fmt::format("{} -> {}", to_string(move.from), to_string(move.to)));
    });
  }

  void operator()(const WritePassword& write) {
    (*this)(AlterConfig{.changes = {write.version}});
    comment(fmt::format("writes the password that is in the secret {}", printable(write.secret)));
  }

  void operator()(const Claim& claim) {
    if (claim.kind != Claim::Kind::intent) added("owner", claim.owner);
  }

  void operator()(const Disown& disown) { removed("owner", disown.owner); }

  void operator()(const DeleteTopic& deletion) {
    comment(printable(deletion.note));
    removed("partitions", std::to_string(deletion.partitions));
  }

 private:
  static std::string count_or_default(int count) {
    return count == 0 ? "(the broker's default)" : std::to_string(count);
  }

  void line(std::string_view sign, std::string_view key, std::string_view value) {
    text_ += fmt::format("      {} {} = {}\n", sign, printable(key), printable(value));
  }

  void comment(std::string_view text) {
    text_ += style_.dim(fmt::format("      # {}", text)) + "\n";
  }

  void added(std::string_view key, std::string_view value) { line(style_.green("+"), key, value); }
  void removed(std::string_view key, std::string_view value) { line(style_.red("-"), key, value); }

  void changed(std::string_view key, std::string_view from, std::string_view to) {
    line(style_.yellow("~"), key, fmt::format("{} -> {}", from, to));
  }

  void list_moves(std::span<const Move> moves, const std::function<void(const Move&)>& add_line) {
    constexpr size_t most_listed = 12;
    for (const Move& move : moves.first(std::min(moves.size(), most_listed))) add_line(move);
    if (moves.size() > most_listed)
      comment(fmt::format("and {} more partitions", moves.size() - most_listed));
  }

  void replicas(const Assignment& assignment) {
    if (assignment.empty()) return;
    const size_t listed = std::min<size_t>(6, assignment.size());
    const auto lists = transformed(std::span(assignment).first(listed),
                                   [](const Replicas& list) { return to_string(list); });
    const size_t more = assignment.size() - listed;
    added("replicas", join(lists, ", ") + (more > 0 ? fmt::format(" and {} more", more) : ""));
  }

  std::string& text_;
  Style style_;
};

std::string change_heading(const ResourceChange& change, Style style) {
  const std::string title = style.bold(printable(to_string(change.resource)));
  const std::string owner =
      change.owner.empty() ? "" : style.dim(fmt::format(" (owner {})", printable(change.owner)));
  if (change.kind == ChangeKind::create)
    return fmt::format("  {} {} will be created{}\n", style.green("+"), title, owner);
  if (change.kind == ChangeKind::update)
    return fmt::format("  {} {} will be updated in place{}\n", style.yellow("~"), title, owner);
  return fmt::format("  {} {} will be {}{}\n", style.red("-"), title,
                     style.red(type_of(change.resource.kind).effect_of_removal), owner);
}

// Owners are counted, not named, because a summary is also used as Markdown.
std::string stopped_clause(const Plan& plan) {
  if (plan.stopped_owners.empty()) return "";
  return fmt::format(" {} stopped by errors.", counted(count_of(plan.stopped_owners), "owner"));
}

std::string owner_paragraphs(const Plan& plan) {
  ByName<std::vector<std::string>> unmanaged;
  for (const auto& [resource, owner] : plan.unmanaged)
    unmanaged[owner].push_back(to_string(resource));
  std::string text;
  for (const auto& [owner, names] : unmanaged)
    text += printable(fmt::format("Unmanaged inside the boundary of '{}', and left as it is: {}",
                                  owner, join_some(names, 10))) +
            "\n\n";
  for (const auto& [owner, errors] : plan.stopped_owners)
    text += fmt::format("Nothing of '{}' is planned, since its manifests have errors.\n\n",
                        printable(owner));
  return text;
}

std::string unfinished_label(Outcome::Kind kind, Style style) {
  if (kind == Outcome::Kind::failed) return style.red("failed:");
  if (kind == Outcome::Kind::skipped) return style.yellow("skipped:");
  return style.yellow(kind == Outcome::Kind::deferred ? "later:" : "under way:");
}

bool applied_everything(const Plan& plan, std::span<const Outcome> outcomes) {
  return plan.refusals.empty() && plan.stopped_owners.empty() &&
         std::ranges::none_of(outcomes, &Outcome::is_error);
}

std::string action_label(const Action& action) {
  const auto* put = std::get_if<PutStoreEntry>(&action);
  const auto edit = put ? as_move_entry_edit(*put) : std::nullopt;
  if (!edit) return summarise(action);
  return fmt::format("{} the recorded move of topic {}",
                     edit->cancelled.empty() ? "change the throttle of" : "cancel", edit->topic);
}

// A reassignment that failed or was not waited for may still have moved partitions.
bool had_effect(const Action& action, const Outcome& outcome) {
  const auto* reassign = std::get_if<Reassign>(&action);
  if (reassign && reassign->follow_up) return false;
  using enum PartitionOutcome::Kind;
  return outcome.succeeded() ||
         std::ranges::any_of(outcome.partitions, [](const PartitionOutcome& partition) {
           return partition.kind == moved || partition.kind == moving;
         });
}

// " Partitions: 3 moved, 1 failed.", unless all of them have moved.
std::string partitions_clause(std::span<const Outcome> outcomes) {
  constexpr auto names =
      std::to_array<std::string_view>({"moved", "still moving", "not started", "failed"});
  std::map<PartitionOutcome::Kind, int> counts;
  for (const Outcome& outcome : outcomes) {
    for (const PartitionOutcome& partition : outcome.partitions) ++counts[partition.kind];
  }
  if (counts.size() == counts.count(PartitionOutcome::Kind::moved)) return "";
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [kind, count] : counts)
    parts.push_back(fmt::format("{} {}", count, names.at(static_cast<size_t>(kind))));
  return fmt::format(" Partitions: {}.", join(parts, ", "));
}

// Recording or removing the owner alone does not count as adding or destroying a resource.
ChangeCounts count_applied_changes(const Plan& plan, std::span<const Outcome> outcomes) {
  ChangeCounts counts;
  auto outcome = outcomes.begin();
  for (const ResourceChange& change : plan.changes) {
    bool happened = false;
    for (const Action& action : change.actions) {
      const bool matters = change.kind == ChangeKind::update || !concerns_ownership(action);
      happened = (had_effect(action, *outcome++) && matters) || happened;
    }
    if (happened) counts.count(change.kind);
  }
  return counts;
}

}  // namespace

std::string throttle_text(int64_t bytes_per_second) {
  return bytes_per_second == 0 ? "unlimited" : exact_size(bytes_per_second) + "/s";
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
    const bool matches = plan.from_manifests && plan.warnings.empty() &&
                         plan.stopped_owners.empty() && !undeclared_summary(plan);
    return matches ? "No changes. The cluster matches the manifests."
                   : "No changes." + stopped_clause(plan);
  }
  ChangeCounts counts;
  for (const ResourceChange& change : plan.changes) counts.count(change.kind);
  return fmt::format("Plan: {} to add, {} to change, {} to destroy.{}", counts.added,
                     counts.changed, counts.destroyed, refused_clause(plan) + stopped_clause(plan));
}

std::vector<std::string> undeclared_by_branch(const Plan& plan) {
  if (!plan.origins) return {};
  std::vector<std::string> names = plan.origins->undeclared_topics;
  for (const ResourceKey& resource : plan.origins->undeclared_others)
    names.push_back(to_string(resource));
  return names;
}

std::optional<std::string> undeclared_summary(const Plan& plan) {
  if (!plan.origins) return std::nullopt;
  std::vector<std::string> parts;
  for (const ResourceType* type : resource_types()) {
    const auto count =
        std::ranges::count(plan.origins->undeclared_others, type->kind, &ResourceKey::kind);
    if (count == 0) continue;
    parts.push_back(fmt::format("{} no longer declared, but {}.", counted(count, type->noun),
                                type->effect_if_undeclared));
  }
  if (parts.empty()) return std::nullopt;
  return join(parts, " ");
}

std::optional<std::string> unconfirmed_summary(std::span<const Outcome> outcomes) {
  const auto first = std::ranges::find(outcomes, Outcome::Kind::unconfirmed, &Outcome::kind);
  if (first == outcomes.end()) return std::nullopt;
  const auto count = std::ranges::count(outcomes, Outcome::Kind::unconfirmed, &Outcome::kind);
  return fmt::format("{} stored, but unconfirmed: {}", counted(count, "action"),
                     printable(first->detail));
}

std::string change_text(const ResourceChange& change, Style style) {
  std::string text = change_heading(change, style);
  for (const Action& action : change.actions) std::visit(DetailLines(text, style), action);
  return text;
}

std::string plan_text(const Plan& plan, Style style) {
  std::string text;
  if (plan.snapshot_age)
    text += fmt::format("Planned against a snapshot taken {} ago.\n\n",
                        rough_duration(plan.snapshot_age->count()));
  if (!plan.settings_changes.empty())
    text += fmt::format("This branch changes the settings: {}\n\n",
                        printable(values_text(plan.settings_changes)));
  const auto drift_note = [&](std::vector<Origin> Origins::*list, size_t index,
                              std::string_view indent) {
    const bool was_there = plan.origins && ((*plan.origins).*list)[index] == Origin::existing;
    return was_there
               ? style.dim(fmt::format("{}# existing drift, not from this branch:", indent)) + "\n"
               : "";
  };
  size_t index = 0;
  for (const ResourceChange& change : plan.changes) {
    text += change_heading(change, style);
    for (const Action& action : change.actions) {
      text += drift_note(&Origins::actions, index++, "      ");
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
    text += drift_note(&Origins::refusals, i, "") + refusal_text(plan.refusals[i], style) + "\n";
  if (const std::vector<std::string> names = undeclared_by_branch(plan); !names.empty()) {
    text += fmt::format("This branch no longer declares: {}\n\n", printable(join(names, ", ")));
  }
  text += owner_paragraphs(plan);
  const auto undeclared = undeclared_summary(plan);
  return text + style.bold(plan_summary(plan) + (undeclared ? " " + *undeclared : "")) + "\n";
}

std::string outcomes_summary(const Plan& plan, std::span<const Outcome> outcomes) {
  using enum Outcome::Kind;
  const auto count = [&](Outcome::Kind kind) {
    return std::ranges::count(outcomes, kind, &Outcome::kind);
  };
  const bool waited = count(started) + count(in_progress) + count(deferred) == 0;
  std::string text = "Apply incomplete";
  if (applied_everything(plan, outcomes))
    text = waited && count(unconfirmed) == 0 ? "Apply complete" : "Writes accepted";
  const ChangeCounts counts = count_applied_changes(plan, outcomes);
  text += fmt::format(": {} added, {} changed, {} destroyed.", counts.added, counts.changed,
                      counts.destroyed);
  if (count(failed) > 0) text += fmt::format(" {} failed.", counted(count(failed), "action"));
  if (count(skipped) > 0) text += fmt::format(" {} skipped.", counted(count(skipped), "action"));
  text += refused_clause(plan) + stopped_clause(plan);
  if (count(unconfirmed) > 0) text += " Unconfirmed by the brokers.";
  if (!waited) text += " Did not wait for Kafka to act.";
  return text + partitions_clause(outcomes);
}

std::string outcomes_text(const Plan& plan, std::span<const Outcome> outcomes, Style style) {
  std::string text = "\n";
  size_t index = 0;
  for (const Action& action : plan.actions()) {
    const Outcome& outcome = outcomes[index++];
    if (outcome.succeeded()) continue;
    text += fmt::format("{} {}: {}\n", unfinished_label(outcome.kind, style),
                        printable(action_label(action)), printable(outcome.detail));
  }
  if (const auto unconfirmed = unconfirmed_summary(outcomes))
    text += fmt::format("{} {}\n", style.yellow("warning:"), *unconfirmed);
  const std::string summary = outcomes_summary(plan, outcomes);
  const bool complete = applied_everything(plan, outcomes);
  return text + style.bold(complete ? style.green(summary) : style.red(summary)) + "\n";
}

}  // namespace topickeeper
