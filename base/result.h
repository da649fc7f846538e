#pragma once

#include <string>
#include <utility>

#include <fmt/core.h>
#include <tl/expected.hpp>

namespace topickeeper {

// Why something failed. Callers branch on this, never on the message.
enum class ErrorCode {
  // Retriable: the same call may succeed later.
  unknown,
  unavailable,  // a server is down, busy or unreachable
  timed_out,

  // Permanent: trying again would fail in the same way.
  invalid_input,  // a flag, file or setting
  invalid_response,
  not_found,
  unauthenticated,  // a TLS handshake or a login failed
  unauthorized,
  unsupported,  // by this release or configuration of the server
  disabled,     // the feature is turned off on the server
  rejected,     // for any other reason
};

struct Error {
  std::string message;
  std::string hint{};  // what to try next, if there is anything
  ErrorCode code = ErrorCode::unknown;

  bool is_retriable() const { return code <= ErrorCode::timed_out; }
};

template <typename T>
using Result = tl::expected<T, Error>;

template <typename... Args>
tl::unexpected<Error> fail(fmt::format_string<Args...> format, Args&&... args) {
  return tl::unexpected(Error{fmt::format(format, std::forward<Args>(args)...)});
}

template <typename... Args>
tl::unexpected<Error> fail(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  return tl::unexpected(Error{fmt::format(format, std::forward<Args>(args)...), "", code});
}

inline tl::unexpected<Error> fail(Error error) { return tl::unexpected(std::move(error)); }

}  // namespace topickeeper
