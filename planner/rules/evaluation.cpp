#include "planner/rules/evaluation.h"

#include "base/text.h"
#include "cluster/config/discarding.h"
#include "cluster/config/entity_catalogue.h"
#include "cluster/resources/entities.h"
#include "planner/resources/resource_type.h"

namespace topickeeper {
namespace {

bool sets_defaults(const ResourceDiff& diff) {
  return diff.kind && type_of(diff.resource.kind).sets_defaults;
}

void evaluate_resource(EvaluatedDiff& item, const RuleContext& context, Evaluation& evaluation) {
  TopicDiff& topic = item.diff.topic;
  item.verdict = evaluate(item.diff, context);
  if (item.is_approved() || item.verdict.refusals.front().rule != Rule::busy ||
      !(topic.moves || topic.grows) || item.diff.config_changes.empty())
    return;
  // A running move holds back other moves and new partitions, but not config changes.
  std::ranges::move(item.verdict.refusals, std::back_inserter(evaluation.postponed));
  topic.moves = topic.grows = false;
  item.verdict = evaluate(item.diff, context);
}

// Evaluates every resource, assuming that exactly these changes of defaults are made.
void evaluate_assuming(std::span<EvaluatedDiff* const> assumed, const WithheldOverrides& withheld,
                       RuleContext& context, Evaluation& evaluation) {
  context.defaults_after = context.state.defaults;
  for (const EvaluatedDiff* item : assumed)
    context.defaults_after.change(item->diff.resource, item->diff.config_changes);
  context.approved_topics.clear();
  for (EvaluatedDiff& item : evaluation.resources) {
    if (sets_defaults(item.diff)) continue;
    evaluate_resource(item, context, evaluation);
    if (item.is_approved() && item.diff.kind && item.diff.topic.spec)
      context.approved_topics.push_back(&item.diff);
  }
  for (EvaluatedDiff* item : assumed) {
    evaluate_resource(*item, context, evaluation);
    auto why = withheld.why_wait(item->verdict.accepted_losses);
    if (!why || !item->is_approved()) continue;
    item->verdict.refusals.push_back({item->diff.resource, Rule::busy, std::move(*why),
                                      "run again once that is applied", item->diff.where});
  }
}

void add_changed_defaults(const ResourceDiff& diff, std::set<std::string>& keys) {
  for (const ConfigChange& change : diff.config_changes) {
    const std::string key(topic_synonym_of(change.key).value_or(""));
    if (can_discard_records(key) || key == "min.insync.replicas") keys.insert(key);
  }
}

}  // namespace

void WithheldOverrides::add(const ResourceDiff& diff) {
  if (!diff.topic.live || diff.presence != Presence::present) return;
  for (const auto& [key, value] : diff.declared.values) {
    if (!diff.topic.live->config.contains(key)) topics_[key].insert(diff.subject());
  }
}

std::optional<std::string> WithheldOverrides::why_wait(std::span<const DataLoss> losses) const {
  for (const DataLoss& loss : losses) {
    if (const auto* topics = find_in(topics_, loss.key)) {
      return fmt::format("the new default would reach {}, whose own {} is declared but held back",
                         join_some(std::vector(topics->begin(), topics->end())), loss.key);
    }
  }
  return std::nullopt;
}

bool WithheldOverrides::hold_back(const Action& action) const {
  const auto* alter = std::get_if<AlterConfig>(&action);
  return alter && type_of(alter->resource.kind).sets_defaults &&
         why_wait(alter->accepted_losses).has_value();
}

// Topics are evaluated with the defaults after the plan, and a change of defaults is evaluated with
// the topics after the plan. So when such a change is refused, the rest is evaluated again.
Evaluation evaluate_all(std::vector<ResourceDiff>& diffs, const WithheldOverrides& withheld,
                        RuleContext& context) {
  Evaluation evaluation;
  evaluation.resources.reserve(diffs.size());
  std::vector<EvaluatedDiff*> setting_defaults;
  for (ResourceDiff& diff : diffs) {
    EvaluatedDiff& item = evaluation.resources.emplace_back(EvaluatedDiff{diff});
    if (sets_defaults(diff)) setting_defaults.push_back(&item);
  }
  const auto is_refused_for_cluster = [](const EvaluatedDiff* item) {
    return !item->is_approved() && !broker_id_of(item->diff.resource);
  };
  std::vector<EvaluatedDiff*> assumed = setting_defaults;
  while (true) {
    evaluate_assuming(assumed, withheld, context, evaluation);
    // A broker's change that is unsafe under the new cluster default may be safe under the old one.
    if (std::erase_if(setting_defaults, is_refused_for_cluster) > 0) {
      assumed = setting_defaults;
    } else if (std::erase_if(assumed, std::not_fn(&EvaluatedDiff::is_approved)) == 0) {
      break;
    }
  }
  for (const EvaluatedDiff* item : assumed)
    add_changed_defaults(item->diff, evaluation.changed_defaults);
  return evaluation;
}

void evaluate_declared_moves(EvaluatedDiff& item, const RuleContext& context) {
  const TopicDiff& topic = item.diff.topic;
  if (!topic.moves || !topic.spec->assignment) return;
  const Assignment& target = topic.spec->assignment->value;
  std::vector<Move> moves;
  for (int partition = 0; partition < topic.live_partitions(); ++partition) {
    // Negative ids stand for unknown brokers, and the replicas may already be on the destination.
    const Replicas& from = topic.live->assignment[partition];
    if (from.front() >= 0) moves.push_back({partition, from, target.at(partition)});
  }
  Verdict verdict = evaluate_moves(item.diff, moves, context);
  item.verdict.refusals = std::move(verdict.refusals);
  std::ranges::move(verdict.warnings, std::back_inserter(item.verdict.warnings));
}

}  // namespace topickeeper
