#pragma once

#include <optional>
#include <stdexcept>
#include <string_view>

#include <nlohmann/json.hpp>

#include "base/result.h"
#include "cluster/writes.h"

template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  template <typename Json>
  static void to_json(Json& json, const std::optional<T>& value) {
    json = value ? Json(*value) : Json();
  }
  template <typename Json>
  static void from_json(const Json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.template get<T>());
  }
};

// How the model is spelled in all that topickeeper stores. Include it from .cpp files only.
namespace topickeeper::stored {

using Json = nlohmann::json;

inline constexpr int format_version = 1;

inline std::string dump(Json fields) {
  fields["version"] = format_version;
  return fields.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// Runs `read` over a document of a version that this release knows.
template <typename Read>
auto parse(std::string_view data, Read read) -> Result<decltype(read(Json()))> {
  const Json json = Json::parse(data, nullptr, false);
  if (!json.is_object()) return fail("it is not a JSON object");
  try {
    if (const int version = json.at("version"); version != format_version) {
      return fail("it has format version {}, which needs a newer topickeeper", version);
    }
    return read(json);
  } catch (const Json::exception&) {
    return fail("it lacks a field, or has one of the wrong type");
  } catch (const std::invalid_argument& problem) {
    return fail("{}", problem.what());
  }
}

template <typename T>
std::optional<T> optional_at(const Json& json, std::string_view key) {
  const auto found = json.find(key);
  if (found == json.end() || found->is_null()) return std::nullopt;
  return found->get<T>();
}

}  // namespace topickeeper::stored

namespace topickeeper {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TopicIdentity, id, creation)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Move, partition, from, to)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TopicState, identity, assignment, config, moving, adding,
                                   deleting, unreadable)

inline void to_json(nlohmann::json& json, const ResourceKey& key) {
  json = {{"kind", to_string(key.kind)}, {"name", key.name}};
}

inline void from_json(const nlohmann::json& json, ResourceKey& key) {
  const auto kind = parse_resource_kind(json.at("kind").get<std::string>());
  if (!kind) throw std::invalid_argument("it names an unknown kind of resource");
  key = {*kind, json.at("name")};
}

}  // namespace topickeeper
