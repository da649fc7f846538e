#include "integrations/kubernetes/lease.h"

#include <array>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include <unistd.h>

#include "base/os/uptime.h"
#include "base/text.h"
#include "integrations/kubernetes/lease_api.h"

namespace topickeeper::lease {
namespace {

// client-go's timings. A leader stops 5 s before anyone else may start.
constexpr std::chrono::seconds lease_duration{15};
constexpr std::chrono::seconds renew_deadline{10};
constexpr std::chrono::seconds retry_period{2};

// The host name is the pod's. The rest tells a restarted container from the one before it.
std::string unique_identity() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{}_{}", host.data(), random_id());
}

class Candidate final : public Election {
 public:
  Candidate(Api api, WakeCallback wake)
      : api_(std::move(api)), wake_(std::move(wake)), thread_([this] { campaign(); }) {}

  ~Candidate() override {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    stop_.notify_one();
    thread_.join();
    release();
  }

  uint64_t term() const override {
    const std::lock_guard lock(mutex_);
    return uptime() < leads_until_ ? term_ : 0;
  }

  std::optional<std::string> problem() const override {
    const std::lock_guard lock(mutex_);
    return problem_;
  }

 private:
  void campaign() {
    std::pair<uint64_t, std::optional<std::string>> announced;
    do {
      const Result<void> outcome = acquire_or_renew();
      set_problem(outcome ? std::nullopt : std::optional(outcome.error().message));
      if (auto news = std::pair(term(), problem()); news != announced) {
        announced = std::move(news);
        wake_();
      }
    } while (rest());
  }

  // False once it is time to stop.
  bool rest() {
    std::unique_lock lock(mutex_);
    return !stop_.wait_for(lock, retry_period, [this] { return stopping_; });
  }

  Result<void> acquire_or_renew() {
    const auto found = api_.read();
    if (!found) return fail(found.error());
    observe(*found);
    if (seen_.holder != identity_) {
      step_down();
      if (!seen_.holder.empty() && uptime() < seen_at_ + seen_.duration) return {};
    }

    // Others may count from the moment that the write lands, so count from before it is sent.
    const Uptime sent_at = uptime();
    may_hold_ = true;
    const auto won = api_.write(claim());
    if (!won) return fail(won.error());
    if (*won) lead_until(sent_at + renew_deadline);
    return {};
  }

  // Clocks differ between machines, so a Lease ages from when this one last saw it change.
  void observe(const std::optional<Record>& found) {
    if (!found) {
      seen_.metadata.clear();  // Whoever held a deleted Lease may not have noticed yet.
      return;
    }
    if (found->holder != seen_.holder || found->renewed != seen_.renewed) seen_at_ = uptime();
    seen_ = *found;
  }

  Record claim() const {
    Record record = seen_;
    record.duration = lease_duration;
    record.renewed = timestamp();
    if (record.holder != identity_) {
      record.holder = identity_;
      record.acquired = record.renewed;
      if (!record.metadata.empty()) ++record.transitions;
    }
    return record;
  }

  // If this fails, the Lease expires by itself.
  void release() const {
    if (!may_hold_) return;
    const auto found = api_.read();
    if (!found || !*found || (*found)->holder != identity_) return;
    Record record = **found;
    record.holder.clear();
    record.duration = std::chrono::seconds(1);
    record.renewed = timestamp();
    [[maybe_unused]] const auto released = api_.write(record);
  }

  void lead_until(Uptime deadline) {
    const std::lock_guard lock(mutex_);
    if (uptime() >= leads_until_) ++term_;
    leads_until_ = deadline;
  }

  void step_down() {
    may_hold_ = false;
    const std::lock_guard lock(mutex_);
    leads_until_ = {};
  }

  void set_problem(std::optional<std::string> problem) {
    const std::lock_guard lock(mutex_);
    problem_ = std::move(problem);
  }

  const Api api_;
  const WakeCallback wake_;
  const std::string identity_ = unique_identity();

  // The thread's own, until it is joined.
  Record seen_;
  Uptime seen_at_{};
  bool may_hold_ = false;  // a claim was sent, even if its answer was lost

  mutable std::mutex mutex_;
  std::condition_variable stop_;
  bool stopping_ = false;
  uint64_t term_ = 0;
  Uptime leads_until_{};
  std::optional<std::string> problem_;

  std::thread thread_;  // last, as it uses all the others
};

}  // namespace
}  // namespace topickeeper::lease

namespace topickeeper {

Result<std::unique_ptr<Election>> elect_by_lease(const std::string& lease,
                                                 const std::string& account_folder,
                                                 WakeCallback wake) {
  auto api = lease::Api::locate(lease, account_folder);
  if (!api) return fail(api.error());
  return std::make_unique<lease::Candidate>(std::move(*api), std::move(wake));
}

}  // namespace topickeeper
