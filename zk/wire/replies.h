#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "zk/types.h"

namespace topickeeper::zk::wire {

// The server does not limit its replies. scripts/lib/zookeeper_client/reply_check.c gives the C
// client the same limit.
inline constexpr size_t max_reply_size = size_t{256} << 20;

// In place of a request's number.
inline constexpr int32_t event_xid = -1;
inline constexpr int32_t ping_xid = -2;
inline constexpr int32_t auth_xid = -4;

// In place of an opcode in a transaction: it marks the end, or a result that is an error.
inline constexpr int32_t no_op = -1;

enum class Opcode : int32_t {
  exists = 3,
  get_data = 4,
  get_children = 8,
  sync = 9,
  ping = 11,
  multi_read = 22,
  auth = 100,
  sasl = 102,
  add_watch = 106,
  close_session = -11,
};

// The statuses that callers check for. A reply may hold any other value.
enum class Status : int32_t { ok = 0, unimplemented = -6, no_node = -101, no_auth = -102 };

// It points into the bytes that it was decoded from.
struct Message {
  int32_t xid = 0;
  Status status = Status::ok;
  std::string_view body{};  // of an event, the path that changed
};

// Returns nothing if the message is cut short.
std::optional<Message> decode_message(std::string_view bytes);

// Fills in `nodes` from the body of a reply to multiRead. Returns false if it has too few results,
// or a result that is neither a node, nor missing, nor denied.
bool decode_nodes(std::string_view body, std::span<Node> nodes);

// Why a client hung up on a server.
Error bad_reply_error();

}  // namespace topickeeper::zk::wire
