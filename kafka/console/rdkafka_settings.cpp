
#include "base/lookup.h"
#include "base/text.h"
#include "kafka/auth/jaas.h"
#include "kafka/auth/tls.h"
#include "kafka/console/rdkafka_client.h"

namespace topickeeper::kafka {
namespace {

// Maps the Java client's property names to librdkafka's.
const RdkafkaSettings equivalent_settings = {
    {"auto.offset.reset", "auto.offset.reset"},
    {"batch.size", "batch.size"},
    {"client.id", "client.id"},
    {"client.rack", "client.rack"},
    {"compression.type", "compression.codec"},
    {"enable.auto.commit", "enable.auto.commit"},
    {"enable.idempotence", "enable.idempotence"},
    {"isolation.level", "isolation.level"},
    {"linger.ms", "linger.ms"},
    {"max.request.size", "message.max.bytes"},
};

// librdkafka supports fewer key store formats than we do, so we pass it their contents as PEM.
Result<void> translate_tls(const auth::Properties& properties, RdkafkaSettings& settings) {
  const std::string versions = properties.get("ssl.enabled.protocols");
  if (!versions.empty() && versions.find("TLSv1.2") == std::string::npos) {
    return properties.reject("ssl.enabled.protocols",
                             "produce and consume cannot rule out TLSv1.2");
  }
  if (properties.has("ssl.cipher.suites"))
    return properties.reject("ssl.cipher.suites", "produce and consume cannot limit cipher suites");
  const auto trust_store = auth::load_trust_store(properties);
  if (!trust_store) return fail(trust_store.error());
  if (!trust_store->certificates.empty())
    settings["ssl.ca.pem"] = certificates_as_pem(*trust_store);
  const auto key_store = auth::load_key_store(properties);
  if (!key_store) return fail(key_store.error());
  if (key_store->key) {
    settings["ssl.certificate.pem"] = certificates_as_pem(*key_store);
    settings["ssl.key.pem"] = key_as_pem(*key_store);
  }
  const std::string host_check = "ssl.endpoint.identification.algorithm";
  const bool turned_off = properties.entries().contains(host_check) && !properties.has(host_check);
  settings[host_check] = turned_off ? "none" : "https";
  return {};
}

}  // namespace

Result<RdkafkaSettings> rdkafka_settings(const ConsoleOptions& options) {
  RdkafkaSettings settings = {{"bootstrap.servers", options.brokers},
                              {"client.id", "topickeeper"},
                              {"allow.auto.create.topics", "false"}};
  RdkafkaSettings given;
  for (const auto& [key, value] : options.properties) {
    if (auth::is_security_property(key)) {
      return fail(
          {"a security property cannot be given on the command line, where others can see it",
           "put it in a file, and pass that with --command-config"});
    }
    if (const auto* name = find_in(equivalent_settings, key)) {
      given[*name] = value;
    } else {
      options.warn(fmt::format("the property {} has no effect here", printable(key)));
    }
  }
  for (const auto& [name, value] : given) settings[name] = value;
  if (options.properties_file.empty()) return settings;
  const auto properties = auth::read_client_properties(options.properties_file, process_variable);
  if (!properties) return fail(properties.error());

  for (const auto& [key, entry] : properties->entries()) {
    if (const auto* name = find_in(equivalent_settings, key)) {
      if (!given.contains(*name)) settings[*name] = properties->get(key);
    } else if (key == "group.id") {
      options.warn(
          properties
              ->reject(key,
                       "group.id has no effect in a file; consume joins a group only with --group")
              .value()
              .message);
    } else if (!auth::is_security_property(key) && !key.starts_with("config.providers")) {
      // The warning does not quote the key, because a stray line may be part of a secret.
      options.warn(properties->reject(key, "this setting has no effect here").value().message);
    }
  }
  const std::string protocol = lower_case(properties->get("security.protocol"));
  if (!protocol.empty()) settings["security.protocol"] = protocol;
  Result<void> translated;
  if (protocol.starts_with("sasl"))
    translated = options.security->sasl().prepare_rdkafka().map(
        [&](RdkafkaSettings sasl) { settings.merge(sasl); });
  if (translated && protocol.ends_with("ssl")) translated = translate_tls(*properties, settings);
  return translated.map([&] { return settings; });
}

}  // namespace topickeeper::kafka
