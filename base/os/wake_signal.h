#pragma once

#include <sys/eventfd.h>

#include "base/os/file_descriptor.h"

namespace topickeeper {

// Lets any thread end another's poll(). After notify() it stays readable until reset().
class WakeSignal {
 public:
  int descriptor() const { return event_.get(); }

  void notify() const { ::eventfd_write(event_.get(), 1); }

  void reset() const {
    eventfd_t count = 0;
    ::eventfd_read(event_.get(), &count);
  }

 private:
  FileDescriptor event_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
};

}  // namespace topickeeper
