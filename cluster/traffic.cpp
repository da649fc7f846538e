#include "cluster/traffic.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/lookup.h"

namespace topickeeper {
namespace {

std::optional<int64_t> count_readers(const std::string& topic, const OffsetSample& first,
                                     const OffsetSample& last) {
  if (!first.commits || !last.commits) return std::nullopt;
  const ByName<int64_t> before = value_in(*first.commits, topic).value_or(ByName<int64_t>());
  const ByName<int64_t> after = value_in(*last.commits, topic).value_or(ByName<int64_t>());
  return std::ranges::count_if(after, [&](const auto& group) {
    return group.second > value_in(before, group.first).value_or(0);
  });
}

std::optional<double> bytes_written(OffsetRange before, OffsetRange after,
                                    std::optional<int64_t> size) {
  if (after.end == before.end) return 0;
  // The log was truncated or re-created, or it holds no record to tell their size by.
  if (after.end < before.end || after.end <= after.start || !size) return std::nullopt;
  return static_cast<double>(after.end - before.end) * static_cast<double>(*size) /
         static_cast<double>(after.end - after.start);
}

ByName<TopicTraffic> measure_traffic(const OffsetSample& first, const OffsetSample& last,
                                     Clock::duration between, const State& state) {
  const double seconds = std::chrono::duration<double>(between).count();
  ByName<TopicTraffic> traffic;
  for (const auto& [name, logs] : last.logs) {
    const auto* earlier = find_in(first.logs, name);
    if (!earlier || seconds <= 0) continue;
    const auto readers = count_readers(name, first, last);
    for (const auto& [partition, after] : logs) {
      const OffsetRange* before = find_in(*earlier, partition);
      if (!before) continue;
      const auto bytes = bytes_written(*before, after, state.bytes_of(name, partition));
      if (!bytes) continue;
      const int64_t rate = std::llround(*bytes / seconds);
      traffic[name][partition] = {rate, readers ? std::optional(rate * *readers) : std::nullopt};
    }
  }
  return traffic;
}

}  // namespace

std::optional<ByName<TopicTraffic>> TrafficMeter::sample(Inspector& inspector, const State& state,
                                                         Instant now) {
  const OffsetSample first = std::exchange(last_, inspector.read_offsets(state));
  const auto since = std::exchange(last_sampled_, now);
  if (!since) return std::nullopt;
  State sized = state;
  inspector.read_sizes(keys_of(state.topics), sized);
  return measure_traffic(first, last_, now - *since, sized);
}

}  // namespace topickeeper
