#include "planner/rules/evaluation.h"

#include <algorithm>
#include <functional>

#include "base/lookup.h"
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

void evaluate_one(Evaluated& one, const RuleContext& context, Evaluation& evaluation) {
  TopicDiff& topic = one.diff.topic;
  one.verdict = evaluate(one.diff, context);
  if (one.is_approved() || one.verdict.refusals.front().rule != Rule::busy ||
      !(topic.moves || topic.grows) || one.diff.config_changes.empty())
    return;
  // A move under way holds back other moves and growth, but not the config changes beside them.
  std::ranges::move(one.verdict.refusals, std::back_inserter(evaluation.postponed));
  topic.moves = topic.grows = false;
  one.verdict = evaluate(one.diff, context);
}

// Judges everything as if these changes of defaults, and no others, were to be made.
void evaluate_assuming(std::span<Evaluated* const> assumed, const WithheldOverrides& withheld,
                       RuleContext& context, Evaluation& evaluation) {
  context.defaults_after = context.state.defaults;
  for (const Evaluated* one : assumed)
    context.defaults_after.change(one->diff.resource, one->diff.config_changes);
  context.approved_topics.clear();
  for (Evaluated& one : evaluation.resources) {
    if (sets_defaults(one.diff)) continue;
    evaluate_one(one, context, evaluation);
    if (one.is_approved() && one.diff.kind && one.diff.topic.spec)
      context.approved_topics.push_back(&one.diff);
  }
  for (Evaluated* one : assumed) {
    evaluate_one(*one, context, evaluation);
    std::string why = withheld.why_wait(one->verdict.accepted_losses);
    if (why.empty() || !one->is_approved()) continue;
    one->verdict.refusals.push_back({one->diff.resource, Rule::busy, std::move(why),
                                     "run again once that is applied", one->diff.where});
  }
}

void note_changed_defaults(const ResourceDiff& diff, std::set<std::string>& keys) {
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

std::string WithheldOverrides::why_wait(std::span<const DataLoss> losses) const {
  for (const DataLoss& loss : losses) {
    if (const auto* topics = find_in(topics_, loss.key)) {
      return fmt::format("the new default would reach {}, whose own {} is declared but held back",
                         join_some(std::vector(topics->begin(), topics->end())), loss.key);
    }
  }
  return "";
}

bool WithheldOverrides::hold_back(const Action& action) const {
  const auto* alter = std::get_if<AlterConfig>(&action);
  return alter && type_of(alter->resource.kind).sets_defaults &&
         !why_wait(alter->accepted_losses).empty();
}

// Topics are judged with the defaults that the plan leaves, and a change of those defaults with
// the topics that it leaves. So once such a change is refused, the rest is judged again.
Evaluation evaluate_all(std::vector<ResourceDiff>& diffs, const WithheldOverrides& withheld,
                        RuleContext& context) {
  Evaluation evaluation;
  evaluation.resources.reserve(diffs.size());
  std::vector<Evaluated*> setting_defaults;
  for (ResourceDiff& diff : diffs) {
    Evaluated& one = evaluation.resources.emplace_back(Evaluated{diff});
    if (sets_defaults(diff)) setting_defaults.push_back(&one);
  }
  const auto is_refused_for_cluster = [](const Evaluated* one) {
    return !one->is_approved() && !broker_id_of(one->diff.resource);
  };
  std::vector<Evaluated*> assumed = setting_defaults;
  while (true) {
    evaluate_assuming(assumed, withheld, context, evaluation);
    // What a broker was refused under the cluster's new default may be safe under the old one.
    if (std::erase_if(setting_defaults, is_refused_for_cluster) > 0) {
      assumed = setting_defaults;
    } else if (std::erase_if(assumed, std::not_fn(&Evaluated::is_approved)) == 0) {
      break;
    }
  }
  for (const Evaluated* one : assumed)
    note_changed_defaults(one->diff, evaluation.changed_defaults);
  return evaluation;
}

void evaluate_declared_moves(Evaluated& one, const RuleContext& context) {
  const TopicDiff& topic = one.diff.topic;
  if (!topic.moves || !topic.spec->assignment) return;
  const Assignment& target = topic.spec->assignment->value;
  std::vector<Move> moves;
  for (int partition = 0; partition < topic.live_partitions(); ++partition) {
    // Where the base names no brokers, the replicas may be on the destination already.
    const Replicas& from = topic.live->assignment[partition];
    if (from.front() >= 0) moves.push_back({partition, from, target.at(partition)});
  }
  Verdict verdict = evaluate_moves(one.diff, moves, context);
  one.verdict.refusals = std::move(verdict.refusals);
  std::ranges::move(verdict.warnings, std::back_inserter(one.verdict.warnings));
}

}  // namespace topickeeper
