#pragma once

#include <memory>
#include <span>
#include <string>

#include "kafka/auth/security.h"

namespace topickeeper::kafka::auth {

class TcpSocket final : public Socket {
 public:
  // Tries each of the host's addresses in turn.
  static Result<std::unique_ptr<TcpSocket>> connect(const std::string& host, int port,
                                                    Instant deadline);

  explicit TcpSocket(int descriptor) : descriptor_(descriptor) {}
  TcpSocket(const TcpSocket&) = delete;
  TcpSocket& operator=(const TcpSocket&) = delete;
  ~TcpSocket() override;

  Result<void> write(std::string_view bytes, Instant deadline) override;
  Result<std::string> read(size_t size, Instant deadline) override;

  // Waits for at least one byte, and returns how many it stored.
  Result<size_t> read_some(std::span<char> buffer, Instant deadline);

  // Whether the other side has closed or reset the connection.
  bool dropped() const { return dropped_; }

 private:
  Result<void> await(short event, Instant deadline) const;
  Result<void> await_after_failure(short event, Instant deadline);

  int descriptor_;
  bool dropped_ = false;
};

// Memory grows with the bytes that arrive, not with the size that a peer announced.
template <typename Stream>
Result<std::string> read_exactly(Stream& stream, size_t size, Instant deadline) {
  constexpr size_t step = size_t{1} << 20;
  std::string bytes;
  size_t filled = 0;
  while (filled < size) {
    if (filled == bytes.size()) bytes.resize(std::min(size, filled + step));
    const auto got = stream.read_some(std::span(bytes).subspan(filled), deadline);
    if (!got) return fail(got.error());
    filled += *got;
  }
  return bytes;
}

}  // namespace topickeeper::kafka::auth
