#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string_view>

#include "base/diagnostic.h"
#include "spec/limits.h"
#include "spec/yaml/tree.h"

namespace topickeeper::spec {

inline size_t count_as_values(std::string_view text) { return 1 + text.size() / bytes_per_value; }

// As `max_values` counts them.
size_t count_values(const yaml::Node& node);

// What a set of manifests has a limit on, apart from its files.
enum class Counted : uint8_t {
  values,
  inherited_values,  // copies, such as each topic's of the defaults
  rechecked_values,  // read again for another cluster, which costs only time
  resources,
  replicas,
};

using Usage = std::array<size_t, 5>;  // for each of Counted

// Aliases, defaults and lists of ACLs all multiply, so a small file could otherwise fill the
// memory. Thread-safe.
class LoadBudget {
 public:
  // An owner's spending also counts against `all_owners`, which must outlive it.
  explicit LoadBudget(LoadBudget* all_owners = nullptr) : all_owners_(all_owners) {}

  static LoadBudget for_all_owners() { return LoadBudget(all_owners_factor); }

  // Calls `read`, and cuts it short once a limit is passed. Does nothing after that.
  void run(const std::function<void()>& read) const;

  // Call this within `run`, before the memory is used. It does not return if a limit is passed.
  void spend(Counted what, size_t amount, const Location& where);

  // Counts what was read earlier. Call it outside `run`.
  void add(const Usage& usage);

  // The error for the first limit that was passed.
  std::optional<Diagnostic> exceeded() const;
  Usage usage() const;

 private:
  explicit LoadBudget(int factor) : factor_(factor) {}

  bool try_spend(Counted what, size_t amount, const Location& where);

  LoadBudget* all_owners_ = nullptr;
  int factor_ = 1;
  mutable std::mutex mutex_;
  Usage usage_{};
  std::optional<Diagnostic> exceeded_;
};

}  // namespace topickeeper::spec
