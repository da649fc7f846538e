#include "spec/formats/formats.h"

#include <algorithm>
#include <span>
#include <utility>

#include "spec/formats/fields.h"
#include "spec/native/document.h"
#include "spec/reading/budget.h"
#include "spec/reading/topic_values.h"

namespace topickeeper::spec {
namespace {

bool is_clearly_native(const Node& document) {
  const auto is_list = [&](std::string_view key) {
    const Node* value = document.find(key);
    return value && value->kind() == Kind::list;
  };
  return std::ranges::any_of(NameList{"topics", "acls", "quotas", "scramUsers", "brokerConfigs"},
                             is_list) ||
         document.find("defaults");
}

void apply_shared_values(const SharedValues& shared, TopicSpec& topic) {
  if (!topic.partitions) topic.partitions = shared.values.partitions;
  if (!topic.replication_factor) topic.replication_factor = shared.values.replication_factor;
  for (const auto& [key, value] : shared.values.config.values) {
    if (shared.overrides_topic || !topic.config.values.contains(key))
      topic.config.values[key] = value;
  }
}

std::pair<std::string_view, std::string_view> title_and_path(const SharedValues& shared) {
  return {shared.title, shared.where.path()};
}

}  // namespace

const SharedValues* find_shared(const Located<std::string>& reference,
                                const std::vector<SharedValues>& all,
                                DiagnosticCollector& collector) {
  std::span<const SharedValues> found = std::ranges::equal_range(
      all, std::pair(std::string_view(reference.value), reference.where.path()), {},
      title_and_path);
  if (found.empty())
    found = std::ranges::equal_range(all, reference.value, {}, &SharedValues::title);
  if (found.size() == 1) return &found.front();
  collector.error(reference.where,
                  found.empty()
                      ? Error{fmt::format("{} is not defined in any manifest", reference.value),
                              "name the file that defines it too"}
                      : Error{fmt::format("{} is defined at both {} and {}", reference.value,
                                          topickeeper::to_string(found[0].where),
                                          topickeeper::to_string(found[1].where))});
  return nullptr;
}

void read_any_document(const Node& document, const std::optional<std::string>& cluster,
                       ReadContext& context, Declarations& declarations) {
  if (!is_clearly_native(document)) {
    for (const ManifestFormat* format : foreign_formats) {
      if (format->matches && format->matches(document))
        return format->read(document, context, declarations);
    }
  }
  read_native_document(document, cluster, context, declarations);
}

void resolve_references(Declarations& declarations, DiagnosticCollector& collector) {
  std::ranges::stable_sort(declarations.shared, {}, title_and_path);
  for (const ManifestFormat* format : foreign_formats) {
    if (format->finish) format->finish(declarations, collector);
  }
  for (TopicDeclaration& declared : declarations.topics) {
    if (!declared.topic.foreign_format) continue;
    for (const auto& reference : declared.references) {
      const SharedValues* shared = find_shared(reference, declarations.shared, collector);
      if (!shared) continue;
      size_t values = 0;
      for (const auto& [key, value] : shared->values.config.values)
        values += count_as_values(key + value.value);
      declarations.budget->spend(Counted::inherited_values, values, reference.where);
      collector.merge(shared->collector);
      apply_shared_values(*shared, declared.topic);
    }
    check_topic(declared.topic, collector);
  }
}

}  // namespace topickeeper::spec
