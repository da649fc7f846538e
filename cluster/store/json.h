#pragma once

#include <concepts>
#include <optional>
#include <stdexcept>
#include <string_view>

#include <nlohmann/json.hpp>

#include "base/json_limits.h"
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

// The JSON form of the model, used by store entries, snapshots and saved plans. Include this header
// from .cpp files only.
//
// Every key is a literal, so renaming a member does not change any stored format. A new field must
// have a default, so that older files can still be read.
namespace topickeeper::stored {

using Json = nlohmann::json;

// The newest version of each format, which is the one that is written.
namespace version {
inline constexpr int snapshot = 1;
inline constexpr int saved_plan = 1;
inline constexpr int owner_entry = 1;
inline constexpr int pause_entry = 1;
inline constexpr int drain_entry = 1;
inline constexpr int move_entry = 1;
inline constexpr int heartbeat_entry = 1;
inline constexpr int rebalancer_entry = 1;
inline constexpr int lease_entry = 1;
inline constexpr int password_entry = 1;
inline constexpr int throttle_entry = 1;
inline constexpr int marker_entry = 1;
}  // namespace version

inline std::string dump(int version, Json fields) {
  fields["version"] = version;
  return fields.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// Parses the document and passes it to `read`. Fails unless its version is from 1 to `newest`.
template <typename Read>
auto parse(int newest, std::string_view data, Read read) -> Result<decltype(read(Json()))> {
  if (const auto within = check_json_limits(data); !within) return fail(within.error());
  const Json json = Json::parse(data, nullptr, false);
  if (!json.is_object()) return fail("it is not a JSON object, and may be empty or cut short");
  try {
    if (const int version = json.at("version"); version < 1 || version > newest) {
      return fail("it has format version {}, which needs a newer topickeeper", version);
    }
    return read(json);
  } catch (const Json::exception&) {
    return fail("it lacks a field, or has one of the wrong type");
  } catch (const std::invalid_argument& problem) {
    return fail("{}", problem.what());
  }
}

// Each stored type lists its keys once, in a `fields(io, value)` function. That function is called
// with a FieldWriter to encode the type, and with a FieldReader to decode it.
struct FieldWriter {
  Json& json;

  void required(const char* key, const auto& value) { json[key] = value; }
  void operator()(const char* key, const auto& value) { json[key] = value; }

  // For a field whose stored form of "nothing" is "" rather than null.
  void empty_if_unset(const char* key, const std::optional<std::string>& value) {
    json[key] = value.value_or("");
  }
};

struct FieldReader {
  const Json& json;

  void required(const char* key, auto& value) { json.at(key).get_to(value); }

  // A missing field keeps the member's default.
  void operator()(const char* key, auto& value) {
    if (!json.is_object() || json.contains(key)) required(key, value);
  }

  void empty_if_unset(const char* key, std::optional<std::string>& value) {
    std::string text;
    (*this)(key, text);
    if (!text.empty()) value = std::move(text);
  }
};

// Matches both `Type` and `const Type`, for the second parameter of a `fields` function.
template <typename Value, typename Type>
concept Is = std::same_as<std::remove_const_t<Value>, Type>;

}  // namespace topickeeper::stored

namespace topickeeper {

template <typename T>
  requires requires(stored::FieldWriter& io, const T& value) { fields(io, value); }
void to_json(stored::Json& json, const T& value) {
  json = stored::Json::object();
  stored::FieldWriter io{json};
  fields(io, value);
}

template <typename T>
  requires requires(stored::FieldReader& io, T& value) { fields(io, value); }
void from_json(const stored::Json& json, T& value) {
  stored::FieldReader io{json};
  fields(io, value);
}

void fields(auto& io, stored::Is<TopicIdentity> auto& identity) {
  io("id", identity.id);
  io("creation", identity.creation);
}

void fields(auto& io, stored::Is<Move> auto& move) {
  io.required("partition", move.partition);
  io.required("from", move.from);
  io.required("to", move.to);
}

void fields(auto& io, stored::Is<DataLoss> auto& loss) {
  io.required("key", loss.key);
  io.required("from", loss.from);
  io.required("to", loss.to);
}

void fields(auto& io, stored::Is<TopicState> auto& topic) {
  io("identity", topic.identity);
  io.required("assignment", topic.assignment);
  io.required("config", topic.config);
  io("moving", topic.moving);
  io("adding", topic.adding);
  io("deleting", topic.deleting);
  io.empty_if_unset("unreadable", topic.unreadable);
}

inline void to_json(nlohmann::json& json, const ResourceKey& key) {
  json = {{"kind", to_string(key.kind)}, {"name", key.name}};
}

inline void from_json(const nlohmann::json& json, ResourceKey& key) {
  const auto kind = parse_resource_kind(json.at("kind").get<std::string>());
  if (!kind) throw std::invalid_argument("it names an unknown kind of resource");
  key = {*kind, json.at("name")};
}

}  // namespace topickeeper
