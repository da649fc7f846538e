// Loads arbitrary bytes as a manifest. Any input may be refused; none may crash or hang,
// and what is read as plain YAML must be what yaml-cpp reads.
#include <cstdint>
#include <cstdlib>

#include "spec/load.h"
#include "tests/unit/spec/plain_yaml.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace topickeeper;
  const SourceFile file{"topics.yaml", std::string(data, data + size)};
  const LoadResult loaded = load_manifests({file}, {.check_every_cluster = true});
  for (const Diagnostic& diagnostic : loaded.diagnostics) source_line(diagnostic.where);
  const auto plain = spec::yaml::testing::read_as_plain(file.text);
  if (plain && plain != spec::yaml::testing::read_by_yaml_cpp(file.text)) std::abort();
  return 0;
}
