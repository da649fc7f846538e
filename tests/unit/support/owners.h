#pragma once

#include <stdexcept>

#include "base/lookup.h"
#include "spec/owners/combine.h"
#include "spec/settings/resolve.h"
#include "spec/source/disk_tree.h"

namespace topickeeper::testing {

inline SettingsFile settings_from(const std::string& text) {
  Diagnostics diagnostics;
  SettingsFile file = parse_settings({"topickeeper.yaml", text}, {}, diagnostics);
  if (has_errors(diagnostics)) throw std::invalid_argument(first_error(diagnostics).message);
  return file;
}

// Each owner has one file. An owner that `manifests` lacks declares nothing.
inline Desired desired_of_owners(const SettingsFile& settings,
                                 const ByName<std::string>& manifests) {
  const LoadRequest request{.settings = settings};
  ByName<OwnerFiles> owners = select_owner_paths(DiskTree(), request, settings.common).value();
  std::vector<SourceFile> files;
  for (auto& [name, own] : owners) {
    own.found.paths = {name + ".yaml"};
    files.push_back({name + ".yaml", value_in(manifests, name).value_or("topics: []")});
  }
  auto sets = spec::FileSetReader(request).read(std::move(files), file_sets_of(owners));
  return combine_owners(select_owner_manifests(owners, std::move(sets), request), request,
                        settings.common)
      .desired;
}

}  // namespace topickeeper::testing
