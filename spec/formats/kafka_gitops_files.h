#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "spec/reading/values.h"

// The files that a kafka-gitops state file names in `settings.files`.
namespace topickeeper::spec {

// `name` is relative to the state file.
inline Located<std::string> gitops_file_path(const Node& name, const ReadContext& context) {
  const auto folder = std::filesystem::path(context.file->path).parent_path();
  return {(folder / name.text()).lexically_normal(), context.at(name)};
}

inline bool is_same_gitops_file(const std::filesystem::path& a, const std::filesystem::path& b) {
  return a.lexically_normal() == b.lexically_normal();
}

inline void report_missing_gitops_file(const Located<std::string>& path,
                                       DiagnosticCollector& collector) {
  collector.error(path.where, {fmt::format("{} is not among the manifests", path.value),
                               "name it too, or name the folder that holds both"});
}

}  // namespace topickeeper::spec
