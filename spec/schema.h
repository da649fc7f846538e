#pragma once

#include <string>

// JSON Schemas (draft 7) for editors, made from the loader's tables. They check shapes and names;
// ranges and whatever spans several keys are left to the loader.
namespace topickeeper {

std::string manifest_schema();
std::string settings_schema();

}  // namespace topickeeper
