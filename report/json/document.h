#pragma once

#include <optional>
#include <string>

#include <nlohmann/json.hpp>

// nlohmann/json must stay out of the headers that other folders include.
namespace topickeeper {

using OutputJson = nlohmann::ordered_json;

// `fields` after the version of the format. Invalid UTF-8 is replaced.
inline std::string json_document(const OutputJson& fields) {
  OutputJson whole = {{"version", 1}};
  whole.update(fields);
  return whole.dump(2, ' ', false, OutputJson::error_handler_t::replace) + "\n";
}

template <typename T>
OutputJson value_or_null(const std::optional<T>& value) {
  return value ? OutputJson(*value) : OutputJson();
}

inline OutputJson string_or_null(const std::string& text) {
  return text.empty() ? OutputJson() : OutputJson(text);
}

}  // namespace topickeeper
