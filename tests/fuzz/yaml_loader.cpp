// Loads arbitrary bytes as a manifest. Any input may be refused; none may crash or hang.
#include <cstdint>

#include "spec/load.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace topickeeper;
  const SourceFile file{"topics.yaml", std::string(data, data + size)};
  const LoadResult loaded = load_manifests({file}, {.check_every_cluster = true});
  for (const Diagnostic& diagnostic : loaded.diagnostics) source_line(diagnostic.where);
  return 0;
}
