// Reads arbitrary bytes as an offsets file. Each row that it reads must survive an export.
#include "spec/offset_file.h"

#include <cstdint>
#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace topickeeper;
  const auto rows = parse_offset_file(std::string(data, data + size));
  if (!rows) return 0;
  for (const SavedOffset& row : *rows) {
    const ConsumerGroup group{.name = row.group,
                              .in_zookeeper = row.in_zookeeper,
                              .offsets = {{row.partition, row.offset}}};
    const auto again = parse_offset_file(to_offset_file(group, GroupColumn::include));
    if (!again || again->size() != 1) std::abort();
    const SavedOffset& same = again->front();
    if (same.group != row.group || same.in_zookeeper != row.in_zookeeper ||
        same.partition != row.partition || same.offset != row.offset)
      std::abort();
  }
  return 0;
}
