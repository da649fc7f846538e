#include "kafka/auth/aws/profiles.h"

#include <algorithm>

#include "base/text.h"
#include "base/text_decoding.h"

namespace topickeeper::kafka::auth::aws {
namespace {

void add_section(const std::string& path, std::string_view heading, ConfigMap& settings) {
  std::string text = read_text_file(path, size_t{4} << 20).value_or("");
  std::ranges::replace(text, '\t', ' ');
  bool is_inside = false;
  for (std::string_view line : split(text, '\n')) {
    line = trim(line.substr(0, std::min(line.find(" #"), line.find(" ;"))));
    const size_t equals = line.find('=');
    if (line.starts_with('[')) {
      is_inside = trim(line.substr(1, line.find(']') - 1)) == heading;
    } else if (is_inside && equals != std::string_view::npos) {
      settings[lower_case(trim(line.substr(0, equals)))] = trim(line.substr(equals + 1));
    }
  }
}

}  // namespace

ConfigMap read_profile(const std::string& name, const Environment& environment) {
  const auto path = [&](const char* variable, const char* file) {
    const std::string given = environment(variable);
    return given.empty() ? environment("HOME") + "/.aws/" + file : given;
  };
  ConfigMap settings;
  if (name == "default") add_section(path("AWS_CONFIG_FILE", "config"), name, settings);
  add_section(path("AWS_CONFIG_FILE", "config"), "profile " + name, settings);
  add_section(path("AWS_SHARED_CREDENTIALS_FILE", "credentials"), name, settings);
  return settings;
}

}  // namespace topickeeper::kafka::auth::aws
