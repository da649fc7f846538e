#include "spec/reading/keys.h"

#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"
#include "cluster/config/catalogue.h"
#include "spec/yaml/syntax_errors.h"

namespace topickeeper::spec {

void report_unknown_key(const Node& key, const KeyList& key_list, ReadContext& context) {
  if (context.collector.full()) return;
  const std::string_view name = key.text();
  if (yaml::contains_template(name)) return context.error(key, yaml::unrendered_template());
  const std::vector<std::string_view> known = transformed(key_list, &KeyInfo::name);
  std::string hint = suggest(name, known);
  if (is_known_config(name) && contains(known, "config")) hint = "indent it under 'config'";
  if (name == "name" && contains(known, "topics")) hint = "list each topic under 'topics'";
  if (name == "replicas" && contains(known, "replicationFactor"))
    hint = "did you mean 'replicationFactor'?";
  if (name.find("\u00a0") != std::string_view::npos) hint = "it holds a no-break space";
  context.error(key, {fmt::format("unknown key '{}'", name), hint});
}

void require_keys(const Node& map, std::initializer_list<std::string_view> keys,
                  ReadContext& context) {
  for (const std::string_view key : keys) {
    if (!map.find(key)) context.error(map, {fmt::format("this entry lacks '{}'", key)});
  }
}

void read_format_version(const Node& value, ReadContext& context) {
  const auto text = read_text(value, "a version", context);
  if (text && parse_whole_number(*text).value_or(0) != 1) {
    context.error(
        value, {fmt::format("unknown format version '{}'", *text), "this release reads version 1"});
  }
}

}  // namespace topickeeper::spec
