#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "base/lookup.h"
#include "zk/client/client.h"
#include "zk/client/session.h"

namespace topickeeper::zk {

// One transaction as the C client's structs, together with the memory that they point to.
struct Client::Pipeline::Sent {
  std::vector<zoo_op_t> ops;
  std::vector<zoo_op_result_t> results;
  std::deque<std::string> paths;
  std::map<const Acl*, RawAcl> acls;
  Session* session = nullptr;
  int code = ZOK;

  // On the C client's thread.
  static void on_reply(int code, const void* context) {
    auto* sent = static_cast<Sent*>(const_cast<void*>(context));
    sent->code = code;
    sent->session->request_completed();
  }

  const ACL_vector* convert(const Acl& acl) {
    return acls.try_emplace(&acl, acl).first->second.get();
  }

  void add(const Op& op, std::string absolute_path) {
    const char* path = paths.emplace_back(std::move(absolute_path)).c_str();
    const char* data = op.data.empty() ? nullptr : op.data.data();
    const int size = op.data.empty() ? -1 : count_of(op.data);
    zoo_op_t* raw = &ops.emplace_back();
    results.emplace_back();
    switch (op.kind) {
      case Op::Kind::check:
        return zoo_check_op_init(raw, path, op.version);
      case Op::Kind::create:
        return zoo_create_op_init(raw, path, data, size, convert(*op.acl), ZOO_PERSISTENT, nullptr,
                                  0);
      case Op::Kind::create_sequential:
        return zoo_create_op_init(raw, path, data, size, convert(*op.acl),
                                  ZOO_PERSISTENT_SEQUENTIAL, nullptr, 0);
      case Op::Kind::set:
        return zoo_set_op_init(raw, path, data, size, op.version, nullptr);
      case Op::Kind::remove:
        return zoo_delete_op_init(raw, path, op.version);
    }
  }

  MultiResult result() const {
    if (code == ZOK) return {};
    if (code == bad_reply_code)
      return {MultiResult::Kind::unknown, 0, "ZooKeeper's reply was malformed"};
    if (is_connection_error(code))
      return {MultiResult::Kind::unknown, 0, "the connection to ZooKeeper was lost"};
    const auto failed = std::ranges::find(results, code, &zoo_op_result_t::err);
    const size_t failed_op = failed == results.end() ? 0 : failed - results.begin();
    if (code == ZNOAUTH) {
      return {MultiResult::Kind::refused, failed_op,
              fmt::format("ZooKeeper denied the write to {}; authenticate as the brokers do",
                          paths[failed_op])};
    }
    const bool conflict = code == ZBADVERSION || code == ZNODEEXISTS || code == ZNONODE;
    return {conflict ? MultiResult::Kind::conflict : MultiResult::Kind::refused, failed_op,
            fmt::format("{}: {}", paths[failed_op], zerror(code))};
  }
};

MultiResult Client::multi(std::span<const Op> ops) {
  Pipeline pipeline(*this);
  pipeline.send(ops);
  return pipeline.results().front();
}

Result<void> Client::create_empty_node(const std::string& path, std::shared_ptr<const Acl> acl) {
  const Op create{.kind = Op::Kind::create, .path = path, .acl = std::move(acl)};
  const MultiResult result = multi({&create, 1});
  if (result.kind == MultiResult::Kind::refused) return fail("{}", result.reason);
  return {};
}

Client::Pipeline::Pipeline(Client& client) : client_(client) {}

Client::Pipeline::~Pipeline() { client_.session_->wait_for_requests(); }

void Client::Pipeline::send(std::span<const Op> ops) {
  std::unique_ptr<Sent>& sent = sent_.emplace_back();
  if (connect_error_) return;
  Session& session = *client_.session_;
  const auto handle = session.connect(Clock::now() + client_.options_.timeout);
  if (!handle) {
    connect_error_ = handle.error().message;
    return;
  }
  sent = std::make_unique<Sent>();
  sent->session = &session;
  for (const Op& op : ops) sent->add(op, client_.absolute(op.path));
  session.request_started();
  // The C client copies the ops, so only their paths and results must outlive the call.
  const int code = zoo_amulti(*handle, count_of(ops), std::exchange(sent->ops, {}).data(),
                              sent->results.data(), Sent::on_reply, sent.get());
  if (code != ZOK) Sent::on_reply(code, sent.get());
}

std::vector<MultiResult> Client::Pipeline::results() {
  client_.session_->wait_for_requests();
  const MultiResult not_connected{MultiResult::Kind::unknown, 0, connect_error_.value_or("")};
  return transformed(sent_,
                     [&](const auto& sent) { return sent ? sent->result() : not_connected; });
}

}  // namespace topickeeper::zk
