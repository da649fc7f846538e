#include "base/backoff.h"
#include "base/lookup.h"
#include "base/text.h"
#include "kafka/admin/groups/consumer_groups.h"
#include "kafka/admin/read/topics.h"
#include "kafka/wire/messages/records.h"

namespace topickeeper::kafka {
namespace {

Result<const TopicDescription*> readable_view(const Result<TopicDescriptions>& views,
                                              const std::string& topic) {
  if (!views) return fail({views.error().message, views.error().hint, ErrorCode::rejected});
  const TopicDescription* view = find_in(*views, topic);
  if (!view)
    return fail(
        {fmt::format("topic {} does not exist", printable(topic)), "", ErrorCode::rejected});
  if (!view->unreadable.empty()) return fail({view->unreadable, "", ErrorCode::rejected});
  return view;
}

Result<BrokerId> leader_in(const Result<TopicDescriptions>& views, const TopicPartition& where) {
  const auto view = readable_view(views, where.topic);
  if (!view) return fail(view.error());
  if (where.partition < 0 || where.partition >= count_of((*view)->leaders)) {
    return fail({"there is no such partition", "", ErrorCode::rejected});
  }
  const BrokerId leader = (*view)->leaders[where.partition];
  if (leader == no_leader) return fail({"it has no leader", "", ErrorCode::rejected});
  return leader;
}

class AdminLogs final : public OffsetReader {
 public:
  explicit AdminLogs(std::shared_ptr<Client> client) : client_(std::move(client)) {}

  Result<int> count_partitions(const std::string& topic, Duration patience) override {
    const auto look = [&] {
      return view_agreed_topics(*client_, std::array{topic}, Configs::without);
    };
    auto views = look();
    for (Backoff backoff(patience); views && views->empty() && backoff.wait();) views = look();
    return readable_view(views, topic).map([](const TopicDescription* view) {
      return count_of(view->leaders);
    });
  }

  LogOffsets offsets_at(const std::vector<TopicPartition>& partitions, int64_t time_ms) override {
    LogOffsets offsets;
    std::set<TopicPartition> open(partitions.begin(), partitions.end());
    for (Backoff backoff(client_->patience().reply); !open.empty();) {
      ask_leaders(open, time_ms, offsets);
      std::erase_if(open, [&](const TopicPartition& where) {
        return offsets.at(where) || !offsets.at(where).error().is_retriable();
      });
      if (!open.empty() && !backoff.wait()) break;
    }
    return offsets;
  }

 private:
  void ask_leaders(const std::set<TopicPartition>& open, int64_t time_ms, LogOffsets& offsets) {
    std::vector<std::string> names;
    names.reserve(open.size());
    for (const TopicPartition& where : open) names.push_back(where.topic);
    const auto views = view_agreed_topics(*client_, names, Configs::without);
    std::map<BrokerId, wire::ListOffsets> by_leader;
    for (const TopicPartition& where : open) {
      const auto leader = leader_in(views, where);
      offsets[where] = fail(leader ? Error{"its leader gave no offset"} : leader.error());
      if (!leader) continue;
      auto& topics = by_leader[*leader].topics;
      if (topics.empty() || topics.back().name != where.topic) topics.push_back({where.topic});
      topics.back().partitions.push_back({.index = where.partition, .timestamp = time_ms});
    }
    Addressed<wire::ListOffsets> requests(by_leader.begin(), by_leader.end());
    for (const auto& reply : client_->ask_each(requests)) {
      if (reply) take(*reply, time_ms, offsets);
    }
  }

  static void take(const wire::ListOffsets::Response& reply, int64_t time_ms, LogOffsets& offsets) {
    for (const auto& [topic, partitions] : reply.topics) {
      for (const auto& [index, status, offset] : partitions) {
        if (!status.ok()) {
          offsets[{topic, index}] = fail(status.error("Describe on topic " + printable(topic)));
        } else if (offset >= 0 || (offset == no_later_record && time_ms >= 0)) {
          offsets[{topic, index}] = offset;
        }
      }
    }
  }

  std::shared_ptr<Client> client_;
};

}  // namespace

std::shared_ptr<OffsetReader> admin_logs(std::shared_ptr<Client> client) {
  return std::make_shared<AdminLogs>(std::move(client));
}

}  // namespace topickeeper::kafka
