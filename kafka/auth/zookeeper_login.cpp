#include "kafka/auth/zookeeper_login.h"

#include <array>

#include "base/text.h"
#include "base/text_decoding.h"
#include "kafka/auth/tls.h"

namespace topickeeper::kafka::auth {
namespace {

constexpr std::string_view zookeeper_prefix = "zookeeper.";
constexpr std::string_view zookeeper_tls_key = "zookeeper.ssl.client.enable";
constexpr std::string_view zookeeper_service_key = "zookeeper.sasl.client.username";
constexpr std::string_view zookeeper_crl_key = "zookeeper.ssl.crl.enable";
constexpr std::string_view zookeeper_ocsp_key = "zookeeper.ssl.ocsp.enable";
constexpr std::array keys_of_zookeeper_alone{zookeeper_tls_key, zookeeper_service_key,
                                             zookeeper_crl_key, zookeeper_ocsp_key};

// The code that is shared with client.properties names each key without its prefix.
Error with_zookeeper_keys(Error error) {
  for (std::string* text : {&error.message, &error.hint}) {
    for (const std::string_view key : {" ssl.", " sasl."}) {
      for (size_t at = 0; (at = text->find(key, at)) != std::string::npos;)
        text->insert(++at, zookeeper_prefix);
    }
  }
  return error;
}

Result<std::shared_ptr<const TlsContext>> load_zookeeper_tls(const Properties& file,
                                                             const Environment& environment,
                                                             SourceFiles& files) {
  const std::string enabled = lower_case(file.get(zookeeper_tls_key));
  if (enabled == "false") return nullptr;
  // Java would fall back to plain text, which is not what the author of such a file meant.
  if (enabled != "true")
    return file.reject(zookeeper_tls_key, fmt::format("set {} to true", zookeeper_tls_key));
  for (const std::string_view key : {zookeeper_crl_key, zookeeper_ocsp_key}) {
    if (file.has(key) && lower_case(file.get(key)) != "false")
      return file.reject(key, fmt::format("{} is not supported, unless it is false", key));
  }
  Properties properties = file.under_prefix(zookeeper_prefix, keys_of_zookeeper_alone);
  return properties.resolve_providers(environment)
      .and_then([&] { return check_known_properties(properties); })
      .and_then([&] {
        add_named_files(properties, files);
        return load_tls_context(properties);
      })
      .map([](TlsContext&& tls) { return std::make_shared<const TlsContext>(std::move(tls)); })
      .map_error(with_zookeeper_keys);
}

Result<SaslLogin> load_zookeeper_sasl(const std::string& path, const std::string& service,
                                      const Environment& environment) {
  const auto text = read_text_file(path, size_t{1} << 20);
  if (!text) return fail(text.error());
  // It has no entries, and only puts the file's name in errors.
  const Properties file = *Properties::parse(path, "");
  auto login = parse_jaas_section(*text, "Client");
  if (!login) return file.reject("", login.error().message);
  // Java's ZooKeeper client ignores this option too.
  login->options["serviceName"] = service;
  if (login->class_name.ends_with(".Krb5LoginModule"))
    return load_kerberos({"GSSAPI", file, std::move(*login), environment});
  if (!login->class_name.ends_with(".DigestLoginModule") &&
      !login->class_name.ends_with(".PlainLoginModule")) {
    return file.reject("", "the login module of the Client section is not supported",
                       "use DigestLoginModule, PlainLoginModule or Krb5LoginModule");
  }
  const PasswordCredentials credentials{login->options["username"], login->options["password"]};
  if (credentials.user.empty() || credentials.password.empty())
    return file.reject("", "the Client section needs a username and a password");
  return zookeeper_digest_md5_login(credentials);
}

}  // namespace

Result<ZooKeeperLogin> load_zookeeper_login(const std::string& tls_config_path,
                                            const std::string& jaas_path,
                                            const Environment& environment, SourceFiles& files) {
  files.add(tls_config_path);
  files.add(jaas_path);
  ZooKeeperLogin login;
  std::string service = "zookeeper";
  if (!tls_config_path.empty()) {
    const auto properties = Properties::read(tls_config_path);
    if (!properties) return fail(properties.error());
    auto tls = load_zookeeper_tls(*properties, environment, files);
    if (!tls) return fail(tls.error());
    login.tls = std::move(*tls);
    if (properties->has(zookeeper_service_key)) service = properties->get(zookeeper_service_key);
  }
  if (!jaas_path.empty()) {
    auto sasl = load_zookeeper_sasl(jaas_path, service, environment);
    if (!sasl) return fail(sasl.error());
    login.sasl = std::move(*sasl);
  }
  return login;
}

}  // namespace topickeeper::kafka::auth
