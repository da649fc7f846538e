#include <array>
#include <filesystem>

#include "base/lookup.h"
#include "base/os/files.h"
#include "base/text.h"
#include "kafka/auth/properties.h"

// Kafka's config providers, which keep secrets out of client.properties.
namespace topickeeper::kafka::auth {
namespace {

// "${ALIAS:PATH:KEY}" or "${ALIAS:KEY}".
struct ProviderReference {
  std::string path{};
  std::string key{};
};

struct ProvidedValue {
  std::string value{};
  std::string file{};  // that it came from, if any
};

struct ConfigProvider {
  std::string_view class_name;  // without its package
  std::string_view usual_alias;
  Result<ProvidedValue> (*provide)(const ProviderReference& reference,
                                   const Environment& environment);
};

constexpr auto config_providers = std::to_array<ConfigProvider>({
    {"FileConfigProvider", "file",
     [](const ProviderReference& reference, const Environment&) -> Result<ProvidedValue> {
       const auto file = Properties::read(reference.path);
       if (!file) return fail(file.error());
       const auto* entry = find_in(file->entries(), reference.key);
       if (!entry) return fail("{} has no key {}", reference.path, reference.key);
       return ProvidedValue{entry->value, reference.path};
     }},
    {"DirectoryConfigProvider", "directory",
     [](const ProviderReference& reference, const Environment&) -> Result<ProvidedValue> {
       const std::string path = std::filesystem::path(reference.path) / reference.key;
       return read_secret_file(path).map([&](std::string value) {
         return ProvidedValue{std::move(value), path};
       });
     }},
    {"EnvVarConfigProvider", "env",
     [](const ProviderReference& reference,
        const Environment& environment) -> Result<ProvidedValue> {
       std::string value = environment(reference.key);
       if (value.empty()) return fail("the variable {} is not set", reference.key);
       return ProvidedValue{std::move(value)};
     }},
});

// Null if the class is one that only Java has.
const ConfigProvider* provider_for(const std::string& alias, const Properties& properties) {
  const std::string name = properties.get(fmt::format("config.providers.{}.class", alias));
  if (name.empty()) return find_by(config_providers, alias, &ConfigProvider::usual_alias);
  return find_by(config_providers, name.substr(name.rfind('.') + 1), &ConfigProvider::class_name);
}

}  // namespace

Result<void> Properties::resolve_providers(const Environment& environment) {
  const std::string listed = get("config.providers");
  const auto aliases = transformed(split(listed, ','), trim);
  for (auto& [key, entry] : entries_) {
    // Another program's setting may need a provider or a secret that we do not have.
    if (listed.empty() || !is_security_property(key)) continue;
    std::string& text = entry.value;
    for (size_t start = 0; (start = text.find("${", start)) != std::string::npos;) {
      const size_t end = text.find('}', start);
      const auto parts =
          transformed(split(std::string_view(text).substr(start + 2, end - start - 2), ':'),
                      [](std::string_view part) { return std::string(part); });
      if (end == std::string::npos || parts.size() < 2 || !contains(aliases, parts[0])) {
        start += 2;
        continue;
      }
      const ConfigProvider* provider = provider_for(parts[0], *this);
      if (!provider) {
        return reject(
            key, fmt::format("the config provider {} is not supported", printable(parts[0])),
            "use Kafka's FileConfigProvider, DirectoryConfigProvider or EnvVarConfigProvider");
      }
      const bool has_path = parts.size() > 2;
      const auto provided = provider->provide(
          {has_path ? parts[1] : "", join(std::span(parts).subspan(has_path ? 2 : 1), ":")},
          environment);
      if (!provided) return reject(key, printable(provided.error().message));
      if (!provided->file.empty()) provider_files_.push_back(provided->file);
      text.replace(start, end + 1 - start, provided->value);
      start += provided->value.size();
    }
  }
  return {};
}

Result<Properties> read_client_properties(const std::string& path, const Environment& environment) {
  auto properties = Properties::read(path);
  if (!properties) return properties;
  if (auto resolved = properties->resolve_providers(environment); !resolved)
    return fail(resolved.error());
  return properties;
}

}  // namespace topickeeper::kafka::auth
