#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/config/catalogue.h"
#include "kafka/admin/inspect/confirmation.h"
#include "kafka/admin/read/entities.h"

namespace topickeeper::kafka {
namespace {

bool same_value(std::string_view key, const std::optional<std::string>& a,
                const std::optional<std::string>& b) {
  return a && b ? same_config_value(key, *a, *b) : a == b;
}

// A broker lists a dynamic config among the synonyms as soon as it receives it, even if it then
// rejects the value. Only the entry's own value shows what is in effect.
bool is_applied(const ConfigChange& change, wire::ConfigSource source,
                const wire::DescribeConfigs::Entry& entry) {
  if (source == wire::ConfigSource::dynamic_default_broker &&
      entry.source == wire::ConfigSource::dynamic_broker)
    return true;
  if (change.to) return same_value(entry.key, entry.value, change.to);
  const auto* next = find_by(entry.synonyms, entry.key, &wire::DescribeConfigs::Synonym::key);
  return !same_value(entry.key, entry.value, change.from) ||
         (next && same_value(entry.key, entry.value, next->value));
}

}  // namespace

Confirmation confirm_config(const ConfigChange& change, wire::ConfigSource source,
                            const wire::DescribeConfigs::ResourceResult& result) {
  using enum Confirmation::Kind;
  const std::string& key = change.key;
  Confirmation not_yet = {pending, "does not show the change of " + key};
  const auto entry = std::ranges::find(result.entries, key, &wire::DescribeConfigs::Entry::key);
  if (entry == result.entries.end()) {
    if (!change.to) return {};
    // A throttle rate has no default, so it is listed only while it is set.
    return is_throttle_config(key) ? not_yet : Confirmation{unavailable, "does not know " + key};
  }
  const auto setting = setting_from(*entry, source);
  if (setting.has_value() != change.to.has_value()) return not_yet;
  if (entry->sensitive)
    return change.to ? Confirmation{unavailable, "hides the value of " + key} : Confirmation();
  if (setting && !same_value(key, setting->value, change.to)) return not_yet;
  // A broker applies throttle rates separately from its other configs, so being listed is enough.
  if (source == wire::ConfigSource::dynamic_topic || is_throttle_config(key)) return {};
  if (is_applied(change, source, *entry)) return {};
  return {pending, fmt::format("has not applied {}, which is still {}; see its log", key,
                               printable(entry->value.value_or("unset")))};
}

}  // namespace topickeeper::kafka
