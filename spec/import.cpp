#include "spec/import.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/lookup.h"
#include "base/os/files.h"
#include "base/text.h"
#include "cluster/resources/entities.h"
#include "cluster/store/entries.h"
#include "spec/export.h"
#include "spec/formats/formats.h"
#include "spec/owners/boundary.h"
#include "spec/source/file_names.h"

namespace topickeeper {
namespace {

Result<std::vector<EntitySpec>> import_entities(Reader& reader, Diagnostics& warnings) {
  const std::array kinds = {all_of_kind(ResourceKind::quota), all_of_kind(ResourceKind::broker),
                            all_of_kind(ResourceKind::acl)};
  auto state = reader.read_resources(kinds);
  if (!state) return fail(state.error());
  // A cluster without an authorizer has no ACLs, so failing to read them needs no warning.
  std::erase_if(state->configs, [](const auto& read) {
    return !read.second && read.second.error().code == ErrorCode::disabled;
  });
  for (const std::string& what : reader.list_undeclarable())
    warnings.push_back({Severity::warning, {}, printable("left out: " + what)});
  return declare_live_entities(state->configs, warnings);
}

// Empty if no owner may declare the resource.
std::string importing_owner(const ResourceKey& resource, const Settings& settings,
                            const ByName<std::string>& store_entries,
                            const ByName<std::set<std::string>>& grantees) {
  const auto stored = value_in(store_entries, owner_entry_key(resource).name);
  std::string recorded = decode_owner_entry(stored.value_or("")).value_or(OwnerEntry()).owner;
  const Owner* holder = find_in(settings.owners, recorded);
  const Authority authority =
      holder ? authority_over(resource, *holder, settings) : Authority::none;
  if (authority >= Authority::owner ||
      (authority == Authority::grantor &&
       grantees.at(recorded).contains(acl_binding(resource)->principal)))
    return recorded;
  return boundary_owner(resource, settings);
}

}  // namespace

Result<Desired> import_cluster(State state, Reader& reader, std::string_view store_topic,
                               std::span<const std::string> only, Diagnostics& warnings) {
  std::erase_if(state.topics, [&](const auto& topic) {
    return !only.empty() && !matches_any_glob(only, topic.first);
  });
  if (state.write_block) warnings.push_back({Severity::warning, {}, state.write_block->message});
  Desired desired = declare_live_topics(state.topics, store_topic, warnings);
  if (!state.capabilities.features.has(Feature::replica_lists)) {
    for (TopicSpec& topic : desired.topics) topic.replication_factor.reset();
  }
  if (!only.empty()) return desired;
  auto entities = import_entities(reader, warnings);
  if (!entities) return fail(entities.error());
  desired.entities = std::move(*entities);
  return desired;
}

Desired import_manifests(Desired desired, std::span<const std::string> only,
                         Diagnostics& warnings) {
  // A manifest without 'topics' protects every topic from pruning, and so will the result.
  const bool lists_no_topics =
      desired.topics.empty() && contains(desired.never_pruned, all_topics_glob);
  if (!desired.never_pruned.empty() && !lists_no_topics) {
    warnings.push_back({Severity::warning,
                        {},
                        printable(fmt::format("a manifest cannot spare {} from pruning",
                                              join(desired.never_pruned, ", "))),
                        "list them under protect in topickeeper.yaml"});
  }
  if (only.empty()) return desired;
  std::erase_if(desired.topics,
                [&](const TopicSpec& topic) { return !matches_any_glob(only, topic.name); });
  desired.entities.clear();
  return desired;
}

ByName<Desired> split_by_owner(const Desired& desired, const Settings& settings,
                               const ByName<std::string>& store_entries, Diagnostics& warnings) {
  ByName<Desired> parts;
  ByName<std::set<std::string>> grantees;
  std::string admin;  // gets what no boundary has
  for (const auto& [name, owner] : settings.owners) {
    if (owner.is_admin && admin.empty()) admin = name;
    parts[name];
    grantees[name];
  }
  // An owner keeps the group ACLs that it gave out only if it also gets those of the topics.
  for (const EntitySpec& spec : desired.entities) {
    if (const auto acl = acl_binding(spec.resource); !acl || acl->type != "topic") continue;
    const std::string name = importing_owner(spec.resource, settings, store_entries, grantees);
    const Owner* owner = find_in(settings.owners, name);
    if (auto principal = owner ? grantee_of(spec.resource, *owner, settings) : std::nullopt)
      grantees[name].insert(std::move(*principal));
  }
  std::vector<std::string> left_out;
  const auto split = [&](auto list) {
    for (const auto& spec : desired.*list) {
      const std::string name = importing_owner(key_of(spec), settings, store_entries, grantees);
      if (Desired* part = find_in(parts, name.empty() ? admin : name)) {
        (part->*list).push_back(spec);
      } else {
        left_out.push_back(to_string(key_of(spec)));
      }
    }
  };
  split(&Desired::topics);
  split(&Desired::entities);
  for (const std::string& what : left_out) {
    warnings.push_back({Severity::warning,
                        {},
                        printable(what + " is left out: it is inside no owner's boundary"),
                        "widen a boundary, or add an owner with admin: true"});
  }
  return parts;
}

std::string imported_manifest_path(const std::string& name, const Owner& owner,
                                   const std::string& folder) {
  const std::string& own = owner.manifests.front();
  if (!folder.empty() && !is_within(own, folder))
    return std::filesystem::path(folder) / name / "topics.yaml";
  return spec::has_manifest_extension(own) ? own
                                           : (std::filesystem::path(own) / "topics.yaml").string();
}

Result<void> write_imported_manifests(const ByName<Desired>& files) {
  ByName<std::string> manifests;
  for (const auto& [file, desired] : files) {
    const std::string& manifest = manifests[file] = to_manifest(desired);
    std::error_code ignored;
    if (std::filesystem::exists(file, ignored) &&
        read_file(file, manifest.size()).value_or("") != manifest) {
      return fail(Error{fmt::format("{} already exists, and was left as it is", file),
                        "remove it, or choose another folder"});
    }
  }
  for (const auto& [file, manifest] : manifests) {
    const std::filesystem::path folder = std::filesystem::path(file).parent_path();
    std::error_code problem;
    if (!folder.empty()) std::filesystem::create_directories(folder, problem);
    if (problem) return fail("cannot create {}: {}", folder.string(), problem.message());
    if (auto written = write_file(file, manifest); !written) return written;
  }
  return {};
}

std::string cutover_advice(const Desired& desired) {
  std::string steps;
  for (const spec::ManifestFormat* format : spec::foreign_formats) {
    if (std::ranges::count(desired.topics, format, &TopicSpec::foreign_format) > 0)
      steps += format->cutover_step;
  }
  if (steps.empty()) return "";
  return "Deleting a KafkaTopic resource makes its operator DELETE THE TOPIC. Cut over in this "
         "order:\n"
         "  1. Check that 'topickeeper plan' shows no changes with the new manifests.\n"
         "  2. Make the operator let go of the resources.\n" +
         steps +
         "  3. Delete the resource of one topic that you can lose, and check that the topic "
         "stays.\n"
         "  4. Only then remove the other resources, and start applying with topickeeper.\n";
}

}  // namespace topickeeper
