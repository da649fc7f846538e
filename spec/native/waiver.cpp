#include "base/text.h"
#include "spec/native/entries.h"
#include "spec/reading/entity_values.h"
#include "spec/reading/keys.h"
#include "spec/reading/topic_values.h"

namespace topickeeper::spec {
namespace {

// `from` can be read only once `key` is known.
struct WaiverNodes {
  const Node* rule = nullptr;
  const Node* key = nullptr;
  const Node* from = nullptr;
};

constexpr auto waiver_keys = std::to_array<KeyDefinition<WaiverNodes>>({
    {"rule", ValueType::string, "The safety rule to lift.",
     [](const Node& value, WaiverNodes& nodes, ReadContext&) { nodes.rule = &value; }},
    {"key", ValueType::string, "For data-loss: the config that changes.",
     [](const Node& value, WaiverNodes& nodes, ReadContext&) { nodes.key = &value; }},
    {"from", ValueType::string, "For data-loss: the live value given up, or 'default'.",
     [](const Node& value, WaiverNodes& nodes, ReadContext&) { nodes.from = &value; }},
});

std::optional<RuleWaiver> read_data_loss(ResourceKind kind, const Node& key_node,
                                         const Node& from_node, ReadContext& context) {
  const bool on_topic = kind == ResourceKind::topic;
  if (on_topic ? !check_config_key(key_node, context)
               : !read_entity_name(key_node, "a config key", context))
    return std::nullopt;
  const std::string key(key_node.text());
  if (trim(from_node.text()) == "default") return RuleWaiver{Rule::data_loss, key, "default"};
  const auto from = on_topic ? read_config_value(key, from_node, context)
                             : read_entity_value(kind, key, from_node, context);
  if (!from) return std::nullopt;
  return RuleWaiver{Rule::data_loss, key, *from};
}

std::optional<RuleWaiver> read_waiver(ResourceKind kind, const Node& node, ReadContext& context) {
  WaiverNodes nodes;
  if (node.kind() == Kind::map) {
    read_keys(node, waiver_keys, "an allowance", nodes, context);
  } else {
    nodes.rule = &node;
  }
  if (!nodes.rule) return context.reject(node, {"this allowance names no 'rule'"});
  const auto name = read_text(*nodes.rule, "a rule's name", context);
  const auto rule = name ? context.accept(*nodes.rule, parse_waivable_rule(*name)) : std::nullopt;
  if (!rule) return std::nullopt;
  if (*rule != Rule::data_loss) {
    if (nodes.key || nodes.from) context.error(node, {"only data-loss takes 'key' and 'from'"});
    return RuleWaiver{*rule};
  }
  if (nodes.key && nodes.from) return read_data_loss(kind, *nodes.key, *nodes.from, context);
  return context.reject(
      node,
      {fmt::format("on {}, data-loss must name the live value that it gives up",
                   kind == ResourceKind::topic ? "a topic" : "an entry"),
       "write it like {rule: data-loss, key: retention.ms, from: 30d}; plan prints the line"});
}

}  // namespace

std::vector<RuleWaiver> read_waivers(ResourceKind kind, const Node& list, ReadContext& context) {
  std::vector<RuleWaiver> waivers;
  for (const Node& item : read_list(list, "a list of rules", context)) {
    if (auto waiver = read_waiver(kind, item, context)) waivers.push_back(std::move(*waiver));
  }
  return waivers;
}

KeyList waiver_key_list() { return list_keys(waiver_keys); }

}  // namespace topickeeper::spec
