#pragma once

#include <string>

// JSON Schemas (draft 7) for editors, made from the loader's tables. They check shapes and names;
// only the loader checks ranges and the rules that involve several keys.
namespace topickeeper {

std::string manifest_schema();
std::string settings_schema();

}  // namespace topickeeper
