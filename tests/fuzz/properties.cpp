// Reads arbitrary bytes as client.properties. What it reads must be UTF-8.
#include "kafka/auth/properties.h"

#include <cstdint>
#include <cstdlib>

#include "base/text_decoding.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace topickeeper;
  using namespace kafka::auth;
  auto properties = Properties::parse("client.properties", std::string(data, data + size));
  if (!properties) return 0;
  for (const auto& [key, entry] : properties->entries()) {
    if (!is_utf8(key) || !is_utf8(entry.value)) std::abort();
  }
  (void)check_known_properties(*properties);
  stray_property_warnings(*properties);
  properties->under_prefix("zookeeper.", {});
  // The other providers would open whichever file the input names.
  if (properties->get("config.providers") == "env" &&
      !properties->has("config.providers.env.class")) {
    (void)properties->resolve_providers([](std::string_view name) { return std::string(name); });
  }
  return 0;
}
