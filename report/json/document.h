#pragma once

#include <string>

#include <nlohmann/json.hpp>

// Include it from .cpp files only.
namespace topickeeper {

using ListingJson = nlohmann::ordered_json;

inline std::string listing_document(const std::string& name, const ListingJson& items) {
  ListingJson whole = {{"version", 1}};
  whole[name] = items;
  return whole.dump(2, ' ', false, ListingJson::error_handler_t::replace) + "\n";
}

}  // namespace topickeeper
