// A kustomization is never rendered. If it alters a topic or a user, the files do not say what the
// operator gets, and a patch would be taken for a whole topic.
#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "base/lookup.h"
#include "base/os/files.h"
#include "base/text.h"
#include "spec/formats/fields.h"
#include "spec/formats/formats.h"

namespace topickeeper::spec {
namespace {

constexpr std::string_view render_hint =
    "render it first, as in: kustomize build FOLDER | topickeeper plan -";

constexpr auto resource_keys =
    std::to_array<std::string_view>({"resources", "bases", "components"});
constexpr auto patch_keys =
    std::to_array<std::string_view>({"patches", "patchesStrategicMerge", "patchesJson6902"});
// These act on every resource. Labels and annotations can select, pause or release a topic.
constexpr auto transformer_keys =
    std::to_array<std::string_view>({"namePrefix", "nameSuffix", "labels", "commonLabels",
                                     "commonAnnotations", "transformers", "components", "vars"});

constexpr auto generator_keys = std::to_array<std::string_view>({"generators", "helmCharts"});

// The keys and the folder are as `as_whole_folder` gives them.
bool has_any_within(const std::set<std::string>& keys, const std::string& folder) {
  const auto first = keys.lower_bound(folder);
  return first != keys.end() && first->starts_with(folder);
}

// `file` is as `as_whole_folder` gives it, so it ends in a slash.
std::filesystem::path folder_of(const std::filesystem::path& file) {
  return file.parent_path().parent_path();
}

std::span<const Node> items_under(const Node& map, std::string_view key) {
  const Node* list = field(&map, key);
  return list ? list->items() : std::span<const Node>();
}

// A selector's kind is a regular expression, and an empty one selects every kind.
bool may_select_kafka(const Node* selector) {
  const std::string_view kind = text_of(field(selector, "kind"));
  return kind.empty() || kind == "KafkaTopic" || kind == "KafkaUser" ||
         kind.find_first_of(".*|[(?+") != std::string_view::npos;
}

bool mentions_kafka(std::string_view patch) {
  return matches_glob("*KafkaTopic*", patch) || matches_glob("*KafkaUser*", patch);
}

void read_kustomization(const Node& document, ReadContext& context, Declarations& declarations) {
  const auto resolved = [&](std::string_view path) {
    context.spend(Counted::inherited_values, count_as_values(context.file->path), document);
    return as_whole_folder(std::filesystem::path(context.file->path).parent_path() / path);
  };
  Kustomization read{as_whole_folder(context.file->path)};
  for (const std::string_view key : resource_keys) {
    for (const Node& item : items_under(document, key))
      read.resources.push_back({resolved(item.text()), context.at(item)});
  }
  for (const std::string_view key : generator_keys) {
    for (const Node& item : items_under(document, key)) read.generators.push_back(context.at(item));
  }
  for (const std::string_view key : transformer_keys) {
    if (const Node* value = field(&document, key)) read.alters_resources = context.at(*value);
  }
  for (const Node& replacement : items_under(document, "replacements")) {
    const auto selects = [](const Node& target) {
      return may_select_kafka(field(&target, "select"));
    };
    if (field(&replacement, "path") ||
        std::ranges::any_of(items_under(replacement, "targets"), selects))
      read.alters_resources = context.at(replacement);
  }
  for (const std::string_view key : patch_keys) {
    for (const Node& patch : items_under(document, key)) {
      // An item that is only text is either a path or the patch itself.
      const auto part = [&](std::string_view name) {
        return patch.kind() == Kind::scalar ? patch.text() : text_of(field(&patch, name));
      };
      const Node* target = field(&patch, "target");
      if (target ? may_select_kafka(target) : mentions_kafka(part("patch")))
        read.alters_resources = context.at(patch);
      const std::string_view path = part("path");
      if (path.empty() || contains(path, '\n') || contains(path, '{')) continue;
      read.patch_files.push_back({resolved(path), context.at(patch), target != nullptr});
    }
  }
  context.collector.note(context.at(document), {"skipped a kustomization"});
  declarations.kustomizations.push_back(std::move(read));
}

// A kustomization may omit its apiVersion and kind.
bool has_kustomization_key(const Node& document) {
  return !document.find("topics") && has_any_key(&document, {"resources", "bases", "components",
                                                             "patches", "patchesStrategicMerge"});
}

// OpenAPI has `components` and Helm's values have `resources`, but as maps.
void read_if_kustomization(const Node& document, ReadContext& context, Declarations& declarations) {
  const auto is_list = [&](std::string_view key) { return !items_under(document, key).empty(); };
  if (std::ranges::any_of(resource_keys, is_list) || std::ranges::any_of(patch_keys, is_list))
    return read_kustomization(document, context, declarations);
  skip_document(document, document, "another program's file", context);
}

// Whether it includes one of the files, directly or through other kustomizations.
bool includes_any(const Kustomization& first, const ByName<const Kustomization*>& all,
                  const std::set<std::string>& files) {
  std::vector<const Kustomization*> pending = {&first};
  std::set<const Kustomization*> seen = {&first};
  for (size_t i = 0; i < pending.size(); ++i) {
    for (const auto& [path, where] : pending[i]->resources) {
      if (has_any_within(files, path)) return true;
      for (auto at = all.lower_bound(path); at != all.end() && at->first.starts_with(path); ++at) {
        if (seen.insert(at->second).second) pending.push_back(at->second);
      }
    }
  }
  return false;
}

std::set<std::string> path_keys(const auto& paths) {
  std::set<std::string> keys;
  for (const auto& path : paths) keys.insert(as_whole_folder(std::string(path)));
  return keys;
}

std::set<std::string> declaring_files(const Declarations& declarations) {
  std::set<std::string_view> paths;
  for (const TopicDeclaration& declared : declarations.topics) {
    if (declared.topic.foreign_format) paths.insert(declared.topic.where.path());
  }
  for (const EntityDeclaration& declared : declarations.entities)
    paths.insert(declared.entity.where.path());
  return path_keys(paths);
}

void warn_of_unread_resources(const Kustomization& one, const std::set<std::string>& read,
                              DiagnosticCollector& collector) {
  const Error unread{"this is not read, so any topic or user in it looks undeclared",
                     std::string(render_hint)};
  for (const auto& [path, where] : one.resources) {
    if (!has_any_within(read, path)) collector.warning(where, unread);
  }
  for (const Location& where : one.generators) collector.warning(where, unread);
}

// Taking a file off `resources` is the usual way to retire a topic.
void warn_of_unlisted_topics(const Declarations& declarations, DiagnosticCollector& collector) {
  std::set<std::filesystem::path> folders;
  std::set<std::string> listed;
  for (const Kustomization& one : declarations.kustomizations) {
    folders.insert(folder_of(one.path));
    for (const auto& resource : one.resources) listed.insert(resource.value);
    for (const PatchFile& patch : one.patch_files) listed.insert(patch.path);
  }
  std::set<std::string_view> seen;
  for (const TopicDeclaration& declared : declarations.topics) {
    const TopicSpec& topic = declared.topic;
    const bool is_resource = topic.foreign_format && !topic.foreign_format->kinds.empty();
    if (!is_resource || !seen.insert(topic.where.path()).second) continue;
    const std::string path = as_whole_folder(std::string(topic.where.path()));
    if (listed.contains(path) || !folders.contains(folder_of(path))) continue;
    collector.warning(
        topic.where, {"the kustomization in this folder does not list this file, but it is applied",
                      "list it there, or under 'exclude' in topickeeper.yaml"});
  }
}

void check_kustomizations(Declarations& declarations, DiagnosticCollector& collector) {
  if (declarations.kustomizations.empty()) return;
  const std::set<std::string> declaring = declaring_files(declarations);
  // Next to topickeeper's own manifests, a kustomization is for something else.
  if (declaring.empty() && declarations.lists_topics) return;
  warn_of_unlisted_topics(declarations, collector);
  const std::set<std::string> read = path_keys(declarations.files);
  ByName<const Kustomization*> by_path;
  for (const Kustomization& one : declarations.kustomizations) by_path[one.path] = &one;
  for (const Kustomization& one : declarations.kustomizations) {
    warn_of_unread_resources(one, read, collector);
    std::optional<Location> may_alter = one.alters_resources;
    std::optional<Location> alters;
    for (const auto& [path, where, has_target] : one.patch_files) {
      // Without a target, only the patch's file says what it applies to.
      if (!has_target && !read.contains(path)) may_alter = where;
      if (!alters && declaring.contains(path)) alters = where;
    }
    if (!alters && may_alter && includes_any(one, by_path, declaring)) alters = may_alter;
    if (!alters) continue;
    collector.error(*alters, {"this kustomization alters a topic or a user, so the files alone do "
                              "not say what is declared",
                              std::string(render_hint)});
  }
}

constexpr auto kustomize_kinds = std::to_array<KubernetesKind>(
    {{.group = "kustomize.config.k8s.io", .kind = "*", .read = read_kustomization}});

}  // namespace

constexpr ManifestFormat kustomization_format{
    .matches = has_kustomization_key,
    .read = read_if_kustomization,
    .kinds = kustomize_kinds,
    .finish = check_kustomizations,
    .top_level_keys = "resources bases components patches patchesStrategicMerge",
};

}  // namespace topickeeper::spec
