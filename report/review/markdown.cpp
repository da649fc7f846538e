#include <algorithm>
#include <array>

#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"
#include "planner/owners.h"
#include "report/review/access.h"
#include "report/review/escape.h"
#include "report/review/review.h"
#include "report/review/sections.h"
#include "report/text/load_bars.h"
#include "report/text/plan.h"

namespace topickeeper::review {
namespace {

using Entries = std::vector<std::string>;

template <typename Item>
std::vector<Item> items_with_origin(Origin wanted, const std::vector<Item>& items,
                                    const std::vector<Origin>& origins) {
  std::vector<Item> chosen;
  for (size_t i = 0; i < items.size(); ++i) {
    if ((i < origins.size() ? origins[i] : Origin::branch) == wanted) chosen.push_back(items[i]);
  }
  return chosen;
}

// The part of the plan that has this origin. Without --base, everything comes from the branch.
Plan filter_by_origin(Origin wanted, const Plan& plan) {
  const Origins origins = plan.origins.value_or(Origins());
  Plan part{.refusals = items_with_origin(wanted, plan.refusals, origins.refusals),
            .warnings = items_with_origin(wanted, plan.warnings, origins.warnings)};
  if (wanted == Origin::branch) {
    part.stopped_owners = plan.stopped_owners;
    part.unmanaged = plan.unmanaged;
  }
  size_t index = 0;
  for (const ResourceChange& change : plan.changes) {
    for (const Action& action : change.actions) {
      if ((plan.origins ? origins.actions[index++] : Origin::branch) != wanted) continue;
      part.add(action);
      part.changes.back().owner = change.owner;
      if (!concerns_ownership(action)) part.changes.back().kind = change.kind;
    }
  }
  return part;
}

bool has_work(const Plan& plan) { return !plan.changes.empty() || !plan.refusals.empty(); }

std::string bullet(const std::string& markdown) { return "- " + markdown + "\n"; }

std::string located_bullet(std::string markdown, const Location& where, std::string_view hint) {
  if (where.file) markdown += " at " + code_span(to_string(where));
  return bullet(markdown) + (hint.empty() ? "" : "  " + bullet("Hint: " + code_span(hint)));
}

Entries diagnostic_entries(const Diagnostics& diagnostics, Severity wanted) {
  Entries entries;
  for (const auto& [severity, where, message, hint] : diagnostics) {
    if (severity == wanted)
      entries.push_back(located_bullet(escape_sentence(message), where, hint));
  }
  return entries;
}

Entries refusal_entries(const Plan& plan) {
  return transformed(plan.refusals, [](const Refusal& refusal) {
    return located_bullet(
        fmt::format("{} (**{}**)", escape_sentence(refusal.message), to_string(refusal.rule)),
        refusal.where, refusal.hint);
  });
}

bool allows_data_loss(const Warning& warning) {
  constexpr std::array rules{Rule::data_loss, Rule::reduce_replication, Rule::delete_nonempty,
                             Rule::delete_in_use, Rule::mass_delete};
  return std::ranges::any_of(rules, [&](Rule rule) { return warning.allowed == rule; });
}

std::string warning_bullet(const Warning& warning) {
  return bullet(
      escape_sentence(warning.message) +
      (warning.allowed ? fmt::format(" (**{}**, allowed)", to_string(*warning.allowed)) : ""));
}

Entries error_entries(const Diagnostics& diagnostics) {
  return diagnostic_entries(diagnostics, Severity::error);
}

Entries settings_entries(const Plan& plan) {
  return transformed(plan.settings_changes, [](const ConfigChange& change) {
    const auto shown = [](const std::optional<std::string>& value) {
      return value ? code_span(*value) : "unset";
    };
    return bullet(fmt::format("{} changes from {} to {}", code_span(change.key), shown(change.from),
                              shown(change.to)));
  });
}

Entries waiver_entries(const Plan& plan) {
  Entries entries;
  std::set<std::pair<ResourceKey, Rule>> seen;
  for (const Warning& warning : plan.warnings) {
    if (warning.allowed && seen.emplace(warning.resource, *warning.allowed).second)
      entries.push_back(bullet(fmt::format("**{}** is lifted for {}", to_string(*warning.allowed),
                                           code_span(to_string(warning.resource)))));
  }
  return entries;
}

Entries access_entries(const Plan& plan) { return transformed(access_sentences(plan), bullet); }

Entries unmanaged_entries(const Plan& plan) {
  return transformed(plan.unmanaged, [](const Unmanaged& one) {
    return bullet(code_span(to_string(one.resource)));
  });
}

Entries loss_entries(const Plan& plan) {
  Entries entries;
  for (const Action& action : plan.actions()) {
    const auto* deletion = std::get_if<DeleteTopic>(&action);
    if (!deletion) continue;
    entries.push_back(
        bullet(fmt::format("{} will be **deleted**, with every record in its {}{}",
                           code_span(deletion->topic), counted(deletion->partitions, "partition"),
                           deletion->note.empty() ? "" : ": " + escape_sentence(deletion->note))));
  }
  for (const Warning& warning : plan.warnings) {
    if (allows_data_loss(warning)) entries.push_back(warning_bullet(warning));
  }
  return entries;
}

Entries move_lines(const Plan& plan) {
  Entries entries;
  for (const Action& action : plan.actions()) {
    const auto* reassign = std::get_if<Reassign>(&action);
    if (!reassign) continue;
    entries.push_back(
        bullet(fmt::format("{}: the replicas of {} will change{}", code_span(reassign->topic),
                           counted(std::ssize(reassign->moves), "partition"),
                           reassign->bytes ? ", copying " + rough_size(*reassign->bytes) : "")));
  }
  // A rebalance moves every topic, which would leave no room for the warnings and the load.
  constexpr size_t most_listed = 30;
  if (entries.size() > most_listed) {
    entries[most_listed] =
        bullet(fmt::format("and {}", counted(count_of(entries) - int{most_listed}, "more topic")));
    entries.resize(most_listed + 1);
  }
  return entries;
}

Entries warning_entries(const Plan& plan) {
  Entries entries;
  for (const Warning& warning : plan.warnings) {
    if (!allows_data_loss(warning)) entries.push_back(warning_bullet(warning));
  }
  return entries;
}

Entries removal_entries(const Plan& plan) {
  return transformed(undeclared_by_branch(plan),
                     [](const std::string& name) { return bullet(code_span(name)); });
}

Entries left_alone_entries(const Plan& plan) {
  Entries entries;
  for (const auto& [resource, drift] : plan.paused) {
    entries.push_back(
        bullet(code_span(to_string(resource)) + " is paused: " + escape_sentence(drift)));
  }
  for (const std::string& topic : plan.orphans)
    entries.push_back(bullet(code_span(topic) + " is no longer declared, and is not being pruned"));
  return entries;
}

// Moves each sign to the first column, because a diff block colours a line by its first character.
std::string diff_lines(std::string_view text) {
  std::string diff;
  for (const std::string_view plain : split(text, '\n')) {
    if (plain.empty()) continue;
    std::string line = escape_line(plain, 500);
    const size_t sign = line.find_first_not_of(' ');
    if (sign != std::string::npos && sign > 0 && line.find_first_of("+-~") == sign)
      std::swap(line[0], line[sign]);
    diff += line + "\n";
  }
  return diff;
}

Entries change_entries(const Plan& plan) {
  return transformed(plan.changes, [](const ResourceChange& change) {
    return diff_lines(change_text(change, {}));
  });
}

Entries load_entries(const Plan& plan) {
  return plan.loads.empty() ? Entries() : Entries{diff_lines(load_bars(plan.loads, {}))};
}

Entries unfinished_entries(const Plan& plan, std::span<const Outcome> outcomes) {
  Entries entries;
  size_t index = 0;
  for (const Action& action : plan.actions()) {
    if (index == outcomes.size()) break;
    const Outcome& outcome = outcomes[index++];
    if (outcome.succeeded()) continue;
    std::string_view label = outcome.is_error() ? "Skipped" : "Not finished";
    if (outcome.kind == Outcome::Kind::failed) label = "Failed";
    entries.push_back(
        bullet(fmt::format("**{}:** {}: {}", label, escape_sentence(summarise(action)),
                           escape_sentence(outcome.detail))));
  }
  return entries;
}

std::string headline(const Review& review, const Plan& from_branch) {
  const auto errors =
      std::ranges::count(review.diagnostics, Severity::error, &Diagnostic::severity);
  if (errors > 0) {
    return fmt::format("{}: {}.", review.validation_only ? "Not valid" : "No plan",
                       counted(errors, "error"));
  }
  if (review.validation_only) {
    if (from_branch.refusals.empty()) return "The manifests are valid.";
    return fmt::format("Not valid: {}.", counted(std::ssize(from_branch.refusals), "refusal"));
  }
  if (!review.plan) return "No plan.";
  if (!review.outcomes.empty()) return outcomes_summary(*review.plan, review.outcomes);
  const auto undeclared = undeclared_summary(*review.plan);
  if (!review.plan->origins || has_work(from_branch) || !from_branch.stopped_owners.empty())
    return plan_summary(from_branch) + (undeclared ? " " + *undeclared : "");
  return undeclared.value_or("This branch changes nothing in the cluster.");
}

std::string context_bullets(const Review& review, const Plan& plan, const Plan& existing) {
  std::string text;
  if (!review.cluster.empty() || !plan.cluster_id.empty()) {
    text +=
        bullet("Cluster: " + code_span(review.cluster.empty() ? plan.cluster_id : review.cluster));
  }
  if (!review.owners.empty() && !review.has_all_owners)
    text += bullet("Owner: " + code_span(review.owners));
  if (review.validation_only) text += bullet("No cluster was read.");
  if (plan.snapshot_age) {
    text += bullet(fmt::format("Planned against a snapshot taken {} ago.",
                               rough_duration(plan.snapshot_age->count())));
  }
  if (has_work(existing) && review.outcomes.empty() && !review.validation_only) {
    text += bullet("Not counted above: existing drift, which the next apply takes up too. " +
                   plan_summary(existing));
  }
  if (!move_lines(plan).empty()) text += bullet(move_summary(plan));
  return text.empty() ? "" : "\n" + text;
}

std::string owner_bullets(const Plan& plan, const ByName<Plan>& from_branch) {
  ByName<std::string> summaries;
  for (const auto& [owner, part] : from_branch) {
    if (!owner.empty() && has_work(part)) summaries[owner] = plan_summary(part);
  }
  for (const auto& [owner, errors] : plan.stopped_owners)
    summaries[owner] = fmt::format("No plan: {}.", counted(count_of(errors), "error"));
  std::string text;
  for (const auto& [owner, summary] : summaries)
    text += bullet(fmt::format("Owner {}: {}", code_span(owner), summary));
  return text.empty() ? "" : "\n" + text;
}

// Each section has a part for each owner. An owner's parts are not kept together, or one owner's
// long list of changes could push another's delete past the limit.
class SectionList {
 public:
  using Form = Section::Form;

  void add(std::string title, Entries entries, Form form = Form::list) {
    sections_.push_back({std::move(title), std::move(entries), form});
  }

  template <typename Part>
  void add(const std::string& title, const ByName<Part>& parts, Entries (*entries_of)(const Part&),
           Form form = Form::list) {
    for (const auto& [owner, part] : parts) {
      // Markdown has no effect within a summary tag.
      const std::string name = form == Form::list ? code_span(owner) : html_code(owner);
      add(owner.empty() ? title : fmt::format("{}: {}", title, name), entries_of(part), form);
    }
  }

  const std::vector<Section>& all() const { return sections_; }

 private:
  std::vector<Section> sections_;
};

}  // namespace
}  // namespace topickeeper::review

namespace topickeeper {

std::string review_markdown(const Review& review, size_t limit) {
  using namespace topickeeper::review;
  using enum Section::Form;
  const Plan empty_plan;
  const Plan& plan = review.plan ? *review.plan : empty_plan;
  const Plan from_branch = filter_by_origin(Origin::branch, plan);
  const Plan existing = filter_by_origin(Origin::existing, plan);
  const ByName<Plan> branch_parts = split_by_owner(from_branch);
  const ByName<Plan> existing_parts = split_by_owner(existing);

  SectionList sections;  // the most important first
  sections.add("Changes to the settings", settings_entries(plan));
  sections.add("Allowed", branch_parts, waiver_entries);
  sections.add("Errors", error_entries(review.diagnostics));
  sections.add("Not done", unfinished_entries(plan, review.outcomes));
  sections.add("Refused", branch_parts, refusal_entries);
  sections.add("Destroys data", branch_parts, loss_entries);
  sections.add("Errors", plan.stopped_owners, error_entries);
  sections.add("Access", branch_parts, access_entries);
  sections.add("Moves data", branch_parts, move_lines);
  sections.add("No longer declared on this branch", removal_entries(plan));
  sections.add("Existing drift that destroys data", existing_parts, loss_entries);
  sections.add("Allowed in existing drift", existing_parts, waiver_entries);
  sections.add("Existing drift in access", existing_parts, access_entries);
  sections.add("Existing drift that moves data", existing_parts, move_lines);
  sections.add("Warnings", branch_parts, warning_entries);
  sections.add("Load on the brokers", load_entries(plan), folded_diff);
  sections.add(plan.origins ? "Changes from this branch" : "Changes", branch_parts, change_entries,
               folded_diff);
  sections.add("Refused without this branch too", existing_parts, refusal_entries, folded_list);
  sections.add("Existing drift", existing_parts, change_entries, folded_diff);
  sections.add("Warnings about existing drift", existing_parts, warning_entries, folded_list);
  sections.add("Manifest warnings", diagnostic_entries(review.diagnostics, Severity::warning),
               folded_list);
  sections.add("Left alone", left_alone_entries(plan), folded_list);
  sections.add("Unmanaged", branch_parts, unmanaged_entries, folded_list);
  sections.add("Notes", diagnostic_entries(review.diagnostics, Severity::note), folded_list);
  const std::string owners =
      review.outcomes.empty() && !review.validation_only ? owner_bullets(plan, branch_parts) : "";
  return fit_sections(fmt::format("### {}\n{}{}", headline(review, from_branch),
                                  context_bullets(review, plan, existing), owners),
                      sections.all(), limit);
}

}  // namespace topickeeper
