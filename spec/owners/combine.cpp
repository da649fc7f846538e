#include "spec/owners/combine.h"

#include <fmt/ranges.h>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/resources/entities.h"
#include "cluster/resources/scram_user.h"
#include "spec/owners/boundary.h"
#include "spec/selection.h"

namespace topickeeper {
namespace {

template <typename Spec>
struct Declaration {
  Spec* spec;
  Authority authority;
};

template <typename Spec>
using DeclarationsByResource = std::map<ResourceKey, std::vector<Declaration<Spec>>>;

// All owners share --secrets-dir. A file that is named after another owner's user is that owner's.
std::optional<Error> check_secret(const TopicSpec& /*spec*/, const Settings& /*settings*/) {
  return std::nullopt;
}
std::optional<Error> check_secret(const EntitySpec& spec, const Settings& settings) {
  if (spec.password_secret.empty()) return std::nullopt;
  const ResourceKey user =
      key_of(ScramUser{spec.password_secret, scram_user(spec.resource)->mechanism});
  const std::string holder = boundary_owner(user, settings);
  if (holder.empty() ||
      authority_over(user, settings.owners.at(spec.owner), settings) != Authority::none)
    return std::nullopt;
  return {{fmt::format("the secret '{}' has the name of a user of the owner '{}'",
                       spec.password_secret, holder),
           "name the file after one of your own users"}};
}

class OwnerCombiner {
 public:
  OwnerCombiner(const Settings& settings, bool has_selectors) : settings_(settings) {
    result_.desired.matches_selectors = !has_selectors;
  }

  // `manifests` must outlive this object.
  void add(const std::string& name, OwnerManifests& manifests) {
    Desired& declared = manifests.desired;
    add_load(name, manifests);
    const Owner& owner = settings_.owners.at(name);
    std::set<std::string> grantees;
    for (const EntitySpec& spec : declared.entities) {
      if (auto principal = grantee_of(spec.resource, owner, settings_))
        grantees.insert(std::move(*principal));
    }
    const auto add_all = [&](auto& specs, auto& by_resource) {
      for (auto& spec : specs) {
        spec.owner = name;
        ResourceKey resource = key_of(spec);
        const Authority authority = authority_over(resource, owner, settings_);
        if (authority == Authority::none ||
            (authority == Authority::grantor &&
             !grantees.contains(acl_binding(resource)->principal))) {
          reject(spec, Rule::boundary, describe_outside(resource, name, settings_));
          continue;
        }
        if (auto problem = check_secret(spec, settings_))
          reject(spec, Rule::boundary, std::move(*problem));
        reject_waivers(spec, owner);
        by_resource[std::move(resource)].push_back({&spec, authority});
      }
    };
    add_all(declared.topics, topics_);
    add_all(declared.entities, entities_);
    for (const std::string& topic : declared.excluded_by_selector) {
      if (authority_over(topic_key(topic), owner, settings_) != Authority::none)
        result_.desired.excluded_by_selector.insert(topic);
    }
  }

  LoadResult result() && {
    result_.desired.topics.reserve(topics_.size());
    for (auto& [resource, declarations] : topics_)
      keep(decide(declarations), result_.desired.topics);
    for (auto& [resource, declarations] : entities_)
      keep(decide(declarations), result_.desired.entities);
    return std::move(result_);
  }

 private:
  void add_load(const std::string& name, OwnerManifests& manifests) {
    Desired& declared = manifests.desired;
    OwnerLoad& load = result_.desired.owners[name];
    load = {manifests.is_selected,
            {},
            std::move(declared.never_pruned),
            std::move(declared.incomplete)};
    for (Diagnostic& found : manifests.diagnostics) {
      if (found.severity == Severity::error) {
        load.errors.push_back(std::move(found));
      } else if (load.is_selected && !is_known_warning(found)) {
        result_.diagnostics.push_back(std::move(found));
      }
    }
    if (!load.errors.empty()) load.incomplete = "its manifests have errors";
    result_.desired.clusters.merge(declared.clusters);
    if (load.is_selected && declared.matches_selectors) result_.desired.matches_selectors = true;
  }

  // Each owner's search finds the same unused settings files above it.
  bool is_known_warning(const Diagnostic& found) {
    return !warnings_.insert(to_string(found.where) + found.message).second;
  }

  void reject(const auto& spec, Rule rule, Error why) {
    if (result_.desired.owners.at(spec.owner).is_selected)
      result_.desired.rejected.push_back(
          {key_of(spec), spec.owner, rule, std::move(why), spec.where});
  }

  // The declaration is kept, so that the resource does not look undeclared. The planner holds it.
  void reject_waivers(auto& spec, const Owner& owner) {
    std::set<std::string_view> rules;
    std::erase_if(spec.allow, [&](const RuleWaiver& waiver) {
      if (owner.may_allow.contains(waiver.rule)) return false;
      rules.insert(to_string(waiver.rule));
      return true;
    });
    if (rules.empty()) return;
    reject(spec, Rule::boundary,
           {fmt::format("{} allows {}, which '{}' may not lift", to_string(key_of(spec)),
                        fmt::join(rules, " and "), spec.owner),
            fmt::format("remove it from allow, or add it to owners.{}.mayAllow in topickeeper.yaml",
                        spec.owner)});
  }

  // Several owners may declare the same ACL, if they agree about it.
  static bool share(TopicSpec& /*chosen*/, const TopicSpec& /*other*/) { return false; }
  static bool share(EntitySpec& chosen, const EntitySpec& other) {
    if (chosen.resource.kind != ResourceKind::acl ||
        (chosen.presence == Presence::absent) != (other.presence == Presence::absent))
      return false;
    chosen.shared_with.insert(other.owner);
    return true;
  }

  template <typename Spec>
  Spec& decide(std::vector<Declaration<Spec>>& declarations) {
    // Among equals, a grant beats a removal, and a selected owner acts for one that is not.
    std::ranges::stable_sort(declarations, std::greater(), [&](const Declaration<Spec>& one) {
      return std::tuple(one.authority, one.spec->presence == Presence::present,
                        result_.desired.owners.at(one.spec->owner).is_selected);
    });
    const auto [chosen, authority] = declarations.front();
    if constexpr (std::is_same_v<Spec, EntitySpec>)
      chosen->is_grantees = authority == Authority::grantor;
    for (const auto [other, other_authority] : std::span(declarations).subspan(1)) {
      if (share(*chosen, *other)) continue;
      const bool is_tie = other_authority == authority && authority != Authority::grantor;
      const Rule rule = is_tie ? Rule::other_owner : Rule::boundary;
      reject(*other, rule, declared_twice(*chosen));
      if (is_tie) reject(*chosen, rule, declared_twice(*other));
    }
    return *chosen;
  }

  static Error declared_twice(const auto& other) {
    return {fmt::format("{} is also declared by the owner '{}', at {}", to_string(key_of(other)),
                        other.owner, to_string(other.where)),
            "remove one of the two"};
  }

  template <typename Spec>
  void keep(Spec& spec, std::vector<Spec>& selected) {
    Desired& desired = result_.desired;
    if (desired.owners.at(spec.owner).is_selected) return selected.push_back(std::move(spec));
    desired.declared_by_others.insert(key_of(spec));
    if constexpr (std::is_same_v<Spec, TopicSpec>) {
      if (spec.paused || spec.assignment || spec.brokers)
        desired.excluded_by_selector.insert(spec.name);
    }
  }

  const Settings& settings_;
  DeclarationsByResource<TopicSpec> topics_;
  DeclarationsByResource<EntitySpec> entities_;
  std::set<std::string> warnings_;
  LoadResult result_;
};

}  // namespace

LoadResult combine_owners(ByName<OwnerManifests>&& manifests, const LoadRequest& request,
                          const Settings& settings) {
  OwnerCombiner combiner(settings, !request.selectors.empty());
  for (auto& [name, own] : manifests) combiner.add(name, own);
  LoadResult result = std::move(combiner).result();
  // Without `clusters` in the settings, only manifests that did not load may name the cluster.
  const auto is_stopped = [](const auto& owner) { return !owner.second.errors.empty(); };
  if (request.settings.clusters.empty() && std::ranges::any_of(result.desired.owners, is_stopped))
    return result;
  spec::DiagnosticCollector collector;
  spec::check_selection(result.desired, request, collector);
  std::ranges::move(std::move(collector).sorted(), std::back_inserter(result.diagnostics));
  return result;
}

}  // namespace topickeeper
