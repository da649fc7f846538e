#include "report/text.h"

#include <algorithm>
#include <functional>
#include <set>

#include "base/lookup.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/units.h"
#include "cluster/config/catalogue.h"
#include "report/diagnostics.h"
#include "report/load_bars.h"

namespace topickeeper {
namespace {

// What happens to one resource.
struct Fate {
  bool added = false;
  bool changed = false;
  bool destroyed = false;

  void note(const Action& action) {
    const auto* claim = std::get_if<Claim>(&action);
    const std::string_view type = type_name(action);
    if (type == "create-topic" || type == "create-acl") {
      added = true;
      changed = false;
    } else if (type == "delete-topic" || type == "delete-acl") {
      destroyed = true;
      changed = false;
    } else if (!destroyed && (!claim || claim->of == Claim::Of::existing_topic)) {
      changed = true;
    }
  }
};

// Resources by what happens to them.
struct Tally {
  int added = 0;
  int changed = 0;
  int destroyed = 0;

  void count(const Fate& fate) {
    added += fate.added;
    changed += fate.changed;
    destroyed += fate.destroyed;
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

  void operator()(const PutRecord& put) { remark(printable(put.to.value_or("removed"))); }

  void operator()(const Claim& claim) {
    if (claim.of != Claim::Of::intent) added("owner", claim.owner);
  }

  void operator()(const Release& release) { removed("owner", release.owner); }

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

void append_heading(std::string& text, const ResourceKey& resource, const Fate& fate, Style style) {
  const std::string title = style.bold(printable(to_string(resource)));
  if (fate.added) {
    append_all(text, "  ", style.green("+"), " ", title, " will be created\n");
  } else if (fate.destroyed) {
    append_all(text, "  ", style.red("-"), " ", title, " will be ", style.red("destroyed"), "\n");
  } else {
    append_all(text, "  ", style.yellow("~"), " ", title, " will be updated in place\n");
  }
}

// One resource's place among a plan's actions.
struct Stretch {
  size_t first = 0;
  size_t end = 0;
  Fate fate{};
};

// The fates count only those actions that `happens` accepts, by their index.
std::vector<Stretch> stretches_of(const Plan& plan,
                                  const std::function<bool(size_t)>& happens = {}) {
  std::vector<Stretch> stretches;
  ResourceKey last;
  for (size_t i = 0; i < plan.actions.size(); ++i) {
    ResourceKey resource = resource_of(plan.actions[i]);
    if (i == 0 || resource != last) stretches.push_back({i});
    last = std::move(resource);
    stretches.back().end = i + 1;
    if (!happens || happens(i)) stretches.back().fate.note(plan.actions[i]);
  }
  return stretches;
}

Tally tally_of(const std::vector<Stretch>& stretches) {
  Tally tally;
  for (const Stretch& stretch : stretches) tally.count(stretch.fate);
  return tally;
}

std::string summary_of(const Plan& plan, const Tally& tally) {
  if (plan.actions.empty() && plan.refusals.empty()) {
    return plan.warnings.empty() ? "No changes. The cluster matches the manifests." : "No changes.";
  }

  return fmt::format("Plan: {} to add, {} to change, {} to destroy.{}", tally.added, tally.changed,
                     tally.destroyed, refused_clause(plan));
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
  return summary_of(plan, tally_of(stretches_of(plan)));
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
  const auto text_of = [&](std::span<const Stretch> some) {
    std::string part;
    for (const auto& [first, end, fate] : some) {
      append_heading(part, resource_of(plan.actions[first]), fate, style);
      for (size_t i = first; i < end; ++i) {
        part += existing(&Origins::actions, i, "      ");
        std::visit(DetailLines(part, style), plan.actions[i]);
      }
      part += "\n";
    }
    return part;
  };
  const std::vector<Stretch> stretches = stretches_of(plan);
  for (const std::string& part : map_slices_in_parallel(std::span(stretches), text_of))
    text += part;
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
  append_all(text, style.bold(summary_of(plan, tally_of(stretches))), "\n");
  return text;
}

std::string outcomes_text(const Plan& plan, std::span<const Outcome> outcomes, Style style) {
  std::string text;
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
        break;
      case Outcome::Kind::done:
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
  const Tally tally =
      tally_of(stretches_of(plan, [&](size_t i) { return outcomes[i].succeeded(); }));
  closing += fmt::format(": {} added, {} changed, {} destroyed.", tally.added, tally.changed,
                         tally.destroyed);
  if (failed > 0) closing += fmt::format(" {} failed.", counted(failed, "action"));
  if (skipped > 0) closing += fmt::format(" {} skipped.", counted(skipped, "action"));
  closing += refused_clause(plan);
  if (unconfirmed) closing += " Did not wait for Kafka to act.";
  return "\n" + text + style.bold(whole ? style.green(closing) : style.red(closing)) + "\n";
}

}  // namespace topickeeper
