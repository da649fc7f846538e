#pragma once

#include <array>
#include <string>
#include <string_view>

namespace topickeeper::spec {

// If a folder has both, the first is used.
inline constexpr std::array<std::string_view, 2> settings_names = {"topickeeper.yaml",
                                                                   "topickeeper.yml"};

bool is_hidden(std::string_view path);
bool has_extension(std::string_view path);
// Also true for "Kustomization", which kustomize reads as YAML.
bool has_manifest_extension(std::string_view path);
// Such as "topics.yaml.j2".
bool is_manifest_template(std::string_view path);
bool has_settings_name(std::string_view path);

// "a/topickeeper.yml" for "a/topickeeper.yaml", and the other way round.
std::string alternate_settings_path(std::string_view settings_path);

}  // namespace topickeeper::spec
