#include "spec/settings/owners.h"

#include <algorithm>
#include <limits>

#include "base/lookup.h"
#include "base/os/files.h"
#include "spec/limits.h"
#include "spec/reading/keys.h"
#include "spec/settings/policy.h"
#include "spec/settings/values.h"
#include "spec/source/globs.h"

namespace topickeeper::spec {
namespace {

std::optional<int> read_budget_count(const Node& value, ReadContext& context) {
  return read_number(value, "a budget", 0, std::numeric_limits<int>::max(), context);
}

constexpr auto budget_keys = std::to_array<KeyDefinition<Budget>>({
    {"topics", ValueType::integer, "The most topics.",
     read_into<&Budget::topics, read_budget_count>},
    {"partitions", ValueType::integer, "The most partitions, of all its topics together.",
     read_into<&Budget::partitions, read_budget_count>},
});

OwnedNames read_owned_names(const Node& value, ReadContext& context) {
  return {read_globs(value, context)};
}

OwnedNames read_principals(const Node& value, ReadContext& context) {
  for (const Node& item : value.kind() == Kind::list ? value.items() : std::span(&value, 1)) {
    if (item.kind() == Kind::scalar && !contains(item.text(), ':') &&
        !item.text().starts_with('*')) {
      context.error(item, {fmt::format("the principal '{}' is not Type:name", item.text()),
                           "write it like \"User:payments-*\""});
    }
  }
  return read_owned_names(value, context);
}

constexpr auto owner_keys = std::to_array<KeyDefinition<Owner>>({
    {"manifests", ValueType::array, "Its files and folders.",
     read_into<&Owner::manifests, read_paths>},
    {"admin", ValueType::boolean, "It has no boundary.",
     [](const Node& value, Owner& owner, ReadContext& context) {
       owner.is_admin = read_boolean(value, context).value_or(false);
     }},
    {"topics", ValueType::array, "Globs of its topics.",
     read_into<&Owner::topics, read_owned_names>},
    {"groups", ValueType::array, "Globs of its consumer groups.",
     read_into<&Owner::groups, read_owned_names>},
    {"transactionalIds", ValueType::array, "Globs of its transactional ids.",
     read_into<&Owner::transactional_ids, read_owned_names>},
    {"principals", ValueType::array, "Globs of its principals, such as User:payments-*.",
     read_into<&Owner::principals, read_principals>},
    {"budget", ValueType::object, "How many topics and partitions it may have.",
     [](const Node& value, Owner& owner, ReadContext& context) {
       read_keys(value, budget_keys, "a budget", owner.budget, context);
     }},
    {"mayAllow", ValueType::array, "The safety rules that its manifests may lift.",
     read_into<&Owner::may_allow, read_rules>},
    {"protect", ValueType::array, "Globs of its topics that are never deleted.",
     read_into<&Owner::protect, read_globs>},
    {"policy", ValueType::object, "Limits that add to the top-level policy.",
     read_into<&Owner::policy, read_policy>},
});

std::set<Rule> default_may_allow(const Owner& owner) {
  std::set<Rule> rules = {Rule::data_loss, Rule::min_isr, Rule::reduce_replication,
                          Rule::delete_nonempty, Rule::delete_in_use};
  if (!owner.is_admin) return rules;
  for (const std::string_view name : waivable_rule_names()) rules.insert(*parse_rule(name));
  return rules;
}

// The name is a folder for `import`, and an item of a list for --owner.
bool is_owner_name(std::string_view name) {
  return !name.empty() && !name.starts_with('.') && std::ranges::none_of(name, [](unsigned char c) {
    return c < ' ' || c == ',' || c == '/';
  });
}

// A file that two owners read would give the one who writes it the boundary of the other.
void check_manifests_are_separate(const ByName<Owner>& owners, const Node& node,
                                  ReadContext& context) {
  struct OwnedPath {
    std::string fixed_start;  // absolute, up to the first wildcard
    std::string_view owner;
    const std::string* glob;
  };
  std::vector<OwnedPath> paths;
  for (const auto& [name, owner] : owners) {
    for (const std::string& path : owner.manifests) {
      const std::string whole = as_whole_folder(path);
      paths.push_back({whole.substr(0, whole.find_first_of("*?")), name, &path});
    }
  }
  // Two can overlap only if one's fixed start begins the other's.
  std::ranges::stable_sort(paths, {}, &OwnedPath::fixed_start);
  std::vector<const OwnedPath*> enclosing;
  for (const OwnedPath& inner : paths) {
    while (!enclosing.empty() && !inner.fixed_start.starts_with(enclosing.back()->fixed_start))
      enclosing.pop_back();
    const auto outer = std::ranges::find_if(enclosing, [&](const OwnedPath* other) {
      return other->owner != inner.owner && path_globs_overlap(*other->glob, *inner.glob);
    });
    if (outer != enclosing.end()) {
      context.error(*node.find(inner.owner),
                    {fmt::format("the manifests of '{}' are among those of '{}'", inner.owner,
                                 (*outer)->owner),
                     "give each owner files and folders of its own"});
    }
    enclosing.push_back(&inner);
  }
}

void index_names(ByName<Owner>& owners, OwnedNames Owner::*names) {
  std::vector<NameOwners::Glob> globs;
  for (const auto& [name, owner] : owners) {
    for (const std::string& glob : (owner.*names).globs) globs.push_back({glob, name});
  }
  const auto index = std::make_shared<const NameOwners>(std::move(globs));
  for (auto& [name, owner] : owners) (owner.*names).owners = index;
}

}  // namespace

KeyList owner_key_list() { return list_keys(owner_keys); }
KeyList budget_key_list() { return list_keys(budget_keys); }

ByName<Owner> read_owners(const Node& node, ReadContext& context) {
  ByName<Owner> owners;
  if (!expect(node, Kind::map, "a map of owners", context)) return owners;
  if (node.entries().empty())
    context.error(node, {"'owners' names no owner", "add one, or remove it"});
  for (const yaml::Entry& entry : read_named_entries(node, "owners", context)) {
    const auto name = read_name(entry.key, "an owner's name", context);
    Owner owner;
    if (!name || !read_keys(entry.value, owner_keys, "an owner", owner, context)) continue;
    if (name->size() > max_owner_name_bytes) {
      context.error(entry.key, {fmt::format("an owner's name is longer than the limit of {} bytes",
                                            max_owner_name_bytes)});
      continue;
    }
    owner.name = *name;
    if (!is_owner_name(*name)) {
      context.error(entry.key, {fmt::format("'{}' cannot be an owner's name", *name),
                                "use no ',' or '/', and do not start with '.'"});
    }
    if (owner.manifests.empty())
      context.error(entry.key, {fmt::format("the owner '{}' has no 'manifests'", *name)});
    if (!entry.value.find("mayAllow")) owner.may_allow = default_may_allow(owner);
    owners.emplace(*name, std::move(owner));
  }
  check_manifests_are_separate(owners, node, context);
  for (const auto names :
       {&Owner::topics, &Owner::groups, &Owner::transactional_ids, &Owner::principals})
    index_names(owners, names);
  return owners;
}

}  // namespace topickeeper::spec
