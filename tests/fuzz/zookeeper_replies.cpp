// Feeds arbitrary bytes to the decoders of ZooKeeper's messages, and of the data in Kafka's nodes.
// A node that decodes must still decode after we have edited it.
#include <array>
#include <cstdint>
#include <cstdlib>

#include "zk/format/acl_znodes.h"
#include "zk/format/znodes.h"
#include "zk/wire/codec.h"
#include "zk/wire/replies.h"

namespace topickeeper::zk {
namespace {

void decode_as_message(std::string_view bytes) {
  const auto message = wire::decode_message(bytes);
  if (!message) return;
  wire::Decoder(message->body).texts();
  std::array<Node, 3> nodes;
  wire::decode_nodes(message->body, nodes);
}

void decode_as_node(std::string_view data) {
  (void)decode_cluster_id(data);
  (void)decode_controller(data);
  (void)decode_broker(data);
  release_of_registration(data);
  (void)decode_old_subscription(data);
  (void)decode_partition_state(data);
  (void)decode_reassignment(data);
  has_unknown_acls(data);

  if (decode_topic(data) && !decode_topic(with_partitions_added(data, {{1, 2}}))) std::abort();
  if (decode_config(data) && !decode_config(with_config_changed(data, {{.key = "a", .to = "b"}})))
    std::abort();
  const AclBinding binding{
      .type = "topic", .name = "t", .principal = "User:a", .operation = "read"};
  if (decode_acls(data, binding) &&
      !decode_acls(with_acls_edited(data, {{binding, true}}).value(), binding))
    std::abort();
}

}  // namespace
}  // namespace topickeeper::zk

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string bytes(data, data + size);
  topickeeper::zk::decode_as_message(bytes);
  if (bytes.empty() || bytes.starts_with('{')) topickeeper::zk::decode_as_node(bytes);
  return 0;
}
