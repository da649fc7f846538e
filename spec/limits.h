#pragma once

#include <cstddef>
#include <cstdint>

// docs/manifests.md states each of these.
namespace topickeeper::spec {

inline constexpr size_t max_file_bytes = size_t{64} << 20;
inline constexpr int max_depth = 64;
// Per file, with aliases expanded. Each `bytes_per_value` of a long text counts as another value.
inline constexpr size_t max_values = 4'000'000;
inline constexpr size_t bytes_per_value = 64;
inline constexpr int max_partitions = 100'000;
inline constexpr int max_replication_factor = 32'767;  // Kafka holds it in 16 bits
// These two hold for one owner's manifests, or for all if there are no owners.
inline constexpr int64_t max_total_replicas = 10'000'000;
inline constexpr size_t max_inherited_values = 4'000'000;  // counted like `max_values`
inline constexpr size_t max_config_key_bytes = 255;
// An ACL entry's principals times its resources times its hosts.
inline constexpr size_t max_acl_combinations = 10'000;
inline constexpr size_t max_diagnostics = 200;  // of each severity

}  // namespace topickeeper::spec
