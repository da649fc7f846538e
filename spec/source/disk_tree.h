#pragma once

#include <filesystem>
#include <map>

#include "spec/source/file_tree.h"
#include "spec/source/partial_checkout.h"

namespace topickeeper {

// The local files, with "-" for standard input. Kubernetes updates a mounted ConfigMap by swapping
// its `..data` link first and its other links later, so this keeps reading the version that it
// first saw.
class DiskTree final : public FileTree {
 public:
  Entry look_up(const std::string& path) const override;
  Result<std::vector<std::string>> list(const std::string& folder) const override;
  Result<std::vector<SourceFile>> read(std::span<const std::string> paths) const override;
  std::optional<std::string> why_incomplete(const std::string& path) const override;
  std::vector<std::string> folders_above(const std::string& path) const override;

  // The path to open for `path`. It differs only within a ConfigMap.
  std::filesystem::path locate(const std::filesystem::path& path) const;

 private:
  struct Folder {
    std::filesystem::path location{};
    std::filesystem::path data{};  // where `..data` leads, if it is a ConfigMap
  };

  // Where to look for missing parts. Reading the index is slower, because it runs git.
  enum class Lookup { git_files, git_index };

  const Folder& folder_at(const std::filesystem::path& path) const;
  const spec::MissingParts& missing_parts(const std::filesystem::path& root, Lookup lookup) const;

  mutable std::map<std::string, Folder> folders_;
  mutable std::map<std::pair<std::string, Lookup>, spec::MissingParts> missing_parts_;
  mutable std::map<std::string, bool> is_empty_;  // many owners ask about the folder above theirs
};

}  // namespace topickeeper
