#include "report/listing/configs.h"

#include <charconv>
#include <cmath>

#include "base/text.h"
#include "cluster/resources/entities.h"
#include "report/json/document.h"

namespace topickeeper {
namespace {

// Kafka prints a quota as Java prints a double: "1024.0", but "1.048576E7".
std::string as_java_double(const std::string& value) {
  double number = 0;
  const char* end = value.data() + value.size();
  if (std::from_chars(value.data(), end, number).ptr != end || !std::isfinite(number)) return value;
  const auto with_point = [](const std::string& digits) {
    return digits.find('.') == std::string::npos ? digits + ".0" : digits;
  };
  if (number < 1e7) return with_point(fmt::format("{}", number));
  std::string text(32, ' ');
  std::to_chars(text.data(), text.data() + text.size(), number, std::chars_format::scientific);
  const auto parts = split(trim(text), 'e');
  return fmt::format("{}E{}", with_point(std::string(parts[0])),
                     parse_integer(parts[1].substr(1)).value_or(0));
}

std::string quota_listing_line(const QuotaEntity& entity, const ConfigMap& config) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view type, const std::optional<std::string>& name) {
    if (!name) return;
    parts.push_back(*name == default_entity ? fmt::format("the default {}", type)
                                            : fmt::format("{} '{}'", type, *name));
  };
  add("user-principal", entity.user);
  add("client-id", entity.client);
  add("ip", entity.ip);
  std::vector<std::string> values;
  for (const auto& [key, value] : config)
    values.push_back(fmt::format("{}={}", key, as_java_double(value)));
  return printable(
             fmt::format("Quota configs for {} are {}", join(parts, ", "), join(values, ", "))) +
         "\n";
}

std::string dynamic_config_lines(const ResourceKey& resource, const ConfigMap& config) {
  std::string text = fmt::format("Dynamic configs for {} {} are:\n", to_string(resource.kind),
                                 printable(resource.name));
  std::string_view level = resource.kind == ResourceKind::topic ? "TOPIC" : "BROKER";
  if (resource.name == default_entity) {
    text = "Default configs for brokers in the cluster are:\n";
    level = "DEFAULT_BROKER";
  }
  for (const auto& [key, value] : config) {
    text += fmt::format("  {0}={1} sensitive=false synonyms={{DYNAMIC_{2}_CONFIG:{0}={1}}}\n",
                        printable(key), printable(value), level);
  }
  return text;
}

}  // namespace

std::string config_listing_text(const ConfigListing& listing) {
  std::string text;
  for (const auto& [resource, config] : listing) {
    const auto quota = quota_entity(resource);
    text += quota ? quota_listing_line(*quota, config) : dynamic_config_lines(resource, config);
  }
  return text;
}

std::string config_listing_json(const ConfigListing& listing) {
  OutputJson entities = OutputJson::array();
  for (const auto& [resource, config] : listing) {
    OutputJson entity = OutputJson::object();
    if (const auto quota = quota_entity(resource)) {
      if (quota->user) entity["user"] = *quota->user;
      if (quota->client) entity["clientId"] = *quota->client;
      if (quota->ip) entity["ip"] = *quota->ip;
    } else {
      entity[std::string(to_string(resource.kind))] = resource.name;
    }
    entity["config"] = config;
    entities.push_back(std::move(entity));
  }
  return json_document({{"entities", entities}});
}

}  // namespace topickeeper
