#include "spec/source/file_names.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper::spec {
namespace {

std::string_view file_name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace

bool is_hidden(std::string_view path) { return file_name_of(path).starts_with('.'); }

bool has_extension(std::string_view path) { return contains(file_name_of(path), '.'); }

bool has_manifest_extension(std::string_view path) {
  if (file_name_of(path) == "Kustomization") return true;
  const std::string name = lower_case(file_name_of(path));
  return name.ends_with(".yaml") || name.ends_with(".yml") || name.ends_with(".json");
}

bool is_manifest_template(std::string_view path) {
  constexpr auto extensions = std::to_array<std::string_view>(
      {".j2", ".jinja", ".jinja2", ".tpl", ".tmpl", ".gotmpl", ".template", ".erb", ".tftpl"});
  return std::ranges::any_of(extensions, [&](std::string_view extension) {
    return path.ends_with(extension) &&
           has_manifest_extension(path.substr(0, path.size() - extension.size()));
  });
}

bool has_settings_name(std::string_view path) {
  return contains(settings_names, file_name_of(path));
}

std::string alternate_settings_path(std::string_view settings_path) {
  const std::string_view name = file_name_of(settings_path);
  settings_path.remove_suffix(name.size());
  return std::string(settings_path).append(settings_names[name == settings_names[0] ? 1 : 0]);
}

}  // namespace topickeeper::spec
