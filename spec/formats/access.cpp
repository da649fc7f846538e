#include "spec/formats/access.h"

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper::spec {

bool reads_access(std::string_view format, const ReadContext& context) {
  return contains(context.access_formats, format);
}

void warn_access_not_read(const Node* node, std::string_view what, std::string_view format,
                          ReadContext& context) {
  if (!node) return;
  context.collector.warning(
      context.at(*node),
      {fmt::format("{} not applied", what),
       fmt::format("to apply ACLs and quotas, list {} under accessFormats in topickeeper.yaml",
                   format)});
}

const Node* require_field(const Node& map, std::string_view key, ReadContext& context) {
  const Node* value = field(&map, key);
  if (!value) context.error(map, {fmt::format("'{}' is required here", key)});
  return value;
}

std::optional<std::string> require_name(const Node& map, std::string_view key,
                                        ReadContext& context) {
  const Node* value = require_field(map, key, context);
  return value ? read_entity_name(*value, "a name", context) : std::nullopt;
}

std::optional<std::string_view> require_choice(const Node& map, std::string_view key,
                                               std::span<const std::string_view> choices,
                                               ReadContext& context) {
  const Node* value = require_field(map, key, context);
  return value ? read_choice(*value, key, choices, context) : std::nullopt;
}

void add_acls(std::span<const AclTemplate> templates, std::string_view id, const Node& entry,
              ReadContext& context, AclList& acls) {
  for (const AclTemplate& row : templates) {
    const Node* written = row.key.empty() ? nullptr : field(&entry, row.key);
    auto name = written ? read_entity_name(*written, "a name", context)
                        : fmt::format(fmt::runtime(row.name), id);
    if (!name) continue;
    const bool has_star =
        row.pattern == NamePattern::trailing_star && name->size() > 1 && name->ends_with('*');
    if (has_star) name->pop_back();
    for (const std::string_view operation : split(row.operations, ' ')) {
      context.spend(Counted::inherited_values,
                    (sizeof(AclList::value_type) + name->size()) / bytes_per_value, entry);
      acls.push_back({{.type = std::string(row.type),
                       .name = *name,
                       .prefixed = has_star || row.pattern == NamePattern::prefixed,
                       .operation = std::string(operation)},
                      context.at(written ? *written : entry)});
    }
  }
}

void add_topic_acls(const Node* topics, std::string_view operation, ReadContext& context,
                    AclList& acls) {
  const AclTemplate row{"topic", operation};
  for (const Node& item : as_items(topics, context)) {
    if (const auto topic = read_entity_name(item, "a topic's name", context))
      add_acls({&row, 1}, *topic, item, context, acls);
  }
}

void declare_bindings(const AclList& acls, const Located<std::string>& principal,
                      const EntityDeclaration& common, DiagnosticCollector& collector,
                      Declarations& declarations) {
  declarations.lists_entities = true;
  for (auto [acl, where] : acls) {
    if (acl.principal.empty()) {
      acl.principal = principal.value;
      // Checked apart, so that a bad principal is reported once and where it is written.
      const auto valid = check_acl(
          {.type = "topic", .name = "*", .principal = principal.value, .operation = "read"});
      if (!valid) return collector.error(principal.where, valid.error());
    }
    if (const auto valid = check_acl(acl); !valid) {
      collector.error(where, valid.error());
      continue;
    }
    declare_checked_binding(acl, std::move(where), common, declarations);
  }
}

std::optional<std::string> require_quota_name(const Node& map, std::string_view key,
                                              ReadContext& context) {
  auto name = require_name(map, key, context);
  if (name != default_entity) return name;
  return context.reject(*field(&map, key),
                        {fmt::format("in this format '{}' is not the default quota", *name)});
}

void declare_quota(const Node& node, const QuotaEntity& quota, const QuotaValues& values,
                   EntityDeclaration common, ReadContext& context, Declarations& declarations) {
  declarations.lists_entities = true;
  EntitySpec& entity = common.entity;
  entity.resource = key_of(quota);
  entity.where = context.at(node);
  const auto read = [&](const std::string& key, const Node* value) {
    if (!value) return;
    if (auto text = read_entity_value(ResourceKind::quota, key, *value, context))
      entity.config.values[key] = {std::move(*text), context.at(*value)};
  };
  read("producer_byte_rate", values.producer_byte_rate);
  read("consumer_byte_rate", values.consumer_byte_rate);
  read("request_percentage", values.request_percentage);
  // Neither Jikkou nor JulieOps can set or remove it.
  if (entity.presence == Presence::present) entity.config.ignored = {"controller_mutation_rate"};
  declarations.add_entity(std::move(common));
}

}  // namespace topickeeper::spec
