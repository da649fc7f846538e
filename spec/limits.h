#pragma once

#include <cstddef>
#include <cstdint>

// docs/limits.md states each of these.
namespace topickeeper::spec {

inline constexpr size_t max_file_bytes = size_t{64} << 20;
inline constexpr int max_lines = 4'000'000;
inline constexpr int max_depth = 64;
// Per file, with aliases expanded. Each `bytes_per_value` of a long text counts as another value.
inline constexpr size_t max_values = 4'000'000;
inline constexpr size_t bytes_per_value = 64;
inline constexpr int max_partitions = 100'000;
inline constexpr int max_replication_factor = 32'767;  // Kafka holds it in 16 bits
inline constexpr size_t max_config_key_bytes = 255;
// An ACL entry's principals times its resources times its hosts.
inline constexpr size_t max_acl_combinations = 10'000;
inline constexpr size_t max_diagnostics = 200;  // of each severity

// These hold for one owner's manifests, or for all if there are no owners. Values are counted as
// for `max_values`.
inline constexpr size_t max_total_files = 200'000;
inline constexpr size_t max_total_bytes = size_t{100} << 20;
inline constexpr size_t max_total_values = 8'000'000;
inline constexpr size_t max_inherited_values = 4'000'000;
inline constexpr size_t max_rechecked_values = 50'000'000;
inline constexpr size_t max_total_resources = 500'000;
inline constexpr int64_t max_total_replicas = 10'000'000;
// All owners together may have this many times as much, so no one owner can use up the others'.
inline constexpr int all_owners_factor = 2;

inline constexpr size_t max_names = 10'000;  // clusters, owners, profiles, or globs in a list
inline constexpr size_t max_owner_name_bytes = 255;
inline constexpr size_t max_glob_bytes = 1000;
inline constexpr size_t max_settings_values = 2'000'000;  // with each cluster's copy
inline constexpr size_t max_policy_values = 2000;         // apart from `exempt`
inline constexpr size_t max_glob_paths = 500'000;         // that one step of a path's glob finds

}  // namespace topickeeper::spec
