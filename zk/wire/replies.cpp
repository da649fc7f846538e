#include "zk/wire/replies.h"

#include <algorithm>

#include "base/units.h"
#include "zk/wire/codec.h"

namespace topickeeper::zk::wire {
namespace {

bool decode_node(Decoder& in, Node& node) {
  const int32_t type = in.int32();
  const bool done = in.boolean();
  const auto status = static_cast<Status>(in.int32());
  if (done) return false;
  if (type == no_op) {
    in.skip(4);  // the status again
    node.found = status == Status::no_auth ? Found::denied : Found::no;
    return in.ok() && (status == Status::no_auth || status == Status::no_node);
  }
  node.found = Found::yes;
  node.data = in.text();
  node.creation = in.int64();
  in.skip(24);  // mzxid, ctime, mtime
  node.version = in.int32();
  in.skip(8);  // cversion, aversion
  node.ephemeral = in.int64() != 0;
  in.skip(16);  // dataLength, numChildren, pzxid
  return in.ok() && type == static_cast<int32_t>(Opcode::get_data);
}

}  // namespace

std::optional<Message> decode_message(std::string_view bytes) {
  Decoder in(bytes);
  Message message{.xid = in.int32()};
  in.int64();  // the server's last transaction
  message.status = static_cast<Status>(in.int32());
  if (message.xid == event_xid) in.skip(8);  // the kind of change, and the session's state
  message.body = message.xid == event_xid ? in.text() : in.rest();
  if (!in.ok()) return std::nullopt;
  return message;
}

bool decode_nodes(std::string_view body, std::span<Node> nodes) {
  Decoder in(body);
  return std::ranges::all_of(nodes, [&](Node& node) { return decode_node(in, node); });
}

Error bad_reply_error() {
  return {fmt::format("its reply is malformed, or is larger than the limit of {}",
                      exact_size(max_reply_size)),
          "check that the address is ZooKeeper's client port", ErrorCode::unavailable};
}

}  // namespace topickeeper::zk::wire
