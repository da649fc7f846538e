// A kustomization is never rendered. If it alters a topic or a user, the files do not say what the
// operator gets, and a patch would be taken for a whole topic.
#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "base/os/files.h"
#include "base/text.h"
#include "spec/formats/fields.h"
#include "spec/formats/formats.h"

namespace topickeeper::spec {
namespace {

constexpr auto resource_keys =
    std::to_array<std::string_view>({"resources", "bases", "components"});
constexpr auto patch_keys =
    std::to_array<std::string_view>({"patches", "patchesStrategicMerge", "patchesJson6902"});
// These act on every resource. Labels and annotations can select, pause or release a topic.
constexpr auto transformer_keys =
    std::to_array<std::string_view>({"namePrefix", "nameSuffix", "labels", "commonLabels",
                                     "commonAnnotations", "transformers", "components", "vars"});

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
    return (std::filesystem::path(context.file->path).parent_path() / path).string();
  };
  Kustomization read{context.file->path};
  for (const std::string_view key : resource_keys) {
    for (const Node& item : items_under(document, key))
      read.resources.push_back(resolved(item.text()));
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
      if (!part("path").empty())
        read.patch_files.push_back({resolved(part("path")), context.at(patch)});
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
  context.collector.note(context.at(document), {"skipped a file that declares no topics"});
}

// The paths that it includes, directly or through other kustomizations.
std::vector<std::string> included_paths(const Kustomization& first,
                                        const std::vector<Kustomization>& all) {
  std::vector<std::string> paths = first.resources;
  std::set<const Kustomization*> seen = {&first};
  for (size_t i = 0; i < paths.size(); ++i) {
    for (const Kustomization& other : all) {
      if (is_within(other.path, paths[i]) && seen.insert(&other).second)
        paths.insert(paths.end(), other.resources.begin(), other.resources.end());
    }
  }
  return paths;
}

void refuse_altering_kustomizations(Declarations& declarations, DiagnosticCollector& collector) {
  if (declarations.kustomizations.empty()) return;
  std::set<std::string> declaring;
  for (const TopicDeclaration& declared : declarations.topics) {
    if (declared.topic.foreign_format) declaring.emplace(declared.topic.where.path());
  }
  for (const EntityDeclaration& declared : declarations.entities)
    declaring.emplace(declared.entity.where.path());
  const auto declares = [&](const std::string& folder) {
    return std::ranges::any_of(declaring,
                               [&](const auto& path) { return is_within(path, folder); });
  };
  for (const Kustomization& one : declarations.kustomizations) {
    const auto patch =
        std::ranges::find_if(one.patch_files, declares, &Located<std::string>::value);
    std::optional<Location> where;
    if (patch != one.patch_files.end()) {
      where = patch->where;
    } else if (one.alters_resources &&
               std::ranges::any_of(included_paths(one, declarations.kustomizations), declares)) {
      where = one.alters_resources;
    }
    if (!where) continue;
    collector.error(*where,
                    {"this kustomization alters a topic or a user, so the files alone do "
                     "not say what is declared",
                     "render it first, as in: kustomize build FOLDER | topickeeper plan -"});
  }
}

constexpr auto kustomize_kinds = std::to_array<KubernetesKind>(
    {{.group = "kustomize.config.k8s.io", .kind = "*", .read = read_kustomization}});

}  // namespace

constexpr ManifestFormat kustomization_format{
    .matches = has_kustomization_key,
    .read = read_if_kustomization,
    .kinds = kustomize_kinds,
    .finish = refuse_altering_kustomizations,
    .top_level_keys = "resources bases components patches patchesStrategicMerge",
};

}  // namespace topickeeper::spec
