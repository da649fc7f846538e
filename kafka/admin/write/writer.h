#pragma once

#include <memory>

#include "cluster/ports.h"
#include "kafka/admin/read/reader.h"

namespace topickeeper::kafka {

// The Admin API has no conditional writes, so a concurrent writer can change a resource between our
// check and our write.
class AdminWriter final : public Writer {
 public:
  explicit AdminWriter(std::shared_ptr<AdminReader> reader) : reader_(std::move(reader)) {}

  std::vector<WriteOutcome> write(std::span<const Write> writes) override;

 private:
  std::shared_ptr<AdminReader> reader_;
};

}  // namespace topickeeper::kafka
