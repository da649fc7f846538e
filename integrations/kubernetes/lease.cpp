#include "integrations/kubernetes/lease.h"

#include <array>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include <unistd.h>

#include "base/os/uptime.h"
#include "base/text.h"
#include "integrations/kubernetes/lease_api.h"

namespace topickeeper::lease {
namespace {

// These are client-go's timings. A leader stops leading 5 s before another replica may take over.
constexpr std::chrono::seconds lease_duration{15};
constexpr std::chrono::seconds renew_deadline{10};
constexpr std::chrono::seconds retry_period{2};
// A standby's write can make a renewal fail, so a burst of webhooks must not lead to many.
constexpr std::chrono::milliseconds shortest_period{500};

// The host name is the pod's name. The random part tells a restarted container from its
// predecessor.
std::string unique_identity() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{}_{}", host.data(), random_id());
}

class Candidate final : public Election {
 public:
  Candidate(Api api, WakeCallback wake) : api_(std::move(api)), wake_(std::move(wake)) {}

  ~Candidate() override {
    thread_.request_stop();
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

  void set_eligible(bool eligible) override { is_eligible_ = eligible; }

  void announce_webhook() override {
    const std::lock_guard lock(mutex_);
    must_announce_ = true;
    timer_.notify_all();
  }

  bool take_announced_webhook() override { return was_announced_.exchange(false); }

 private:
  void campaign(const std::stop_token& stop) {
    std::pair<uint64_t, std::optional<std::string>> reported;
    do {
      if (!is_eligible_) {
        release();
        continue;
      }
      const Result<void> outcome = acquire_or_renew();
      set_problem(outcome ? std::nullopt : std::optional(outcome.error().message));
      if (auto current = std::pair(term(), problem()); current != reported || was_announced_) {
        reported = std::move(current);
        wake_();
      }
    } while (wait_for_next_try(stop));
  }

  // Returns false once it is time to stop.
  bool wait_for_next_try(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    timer_.wait_for(lock, stop, shortest_period, [] { return false; });
    timer_.wait_for(lock, stop, retry_period - shortest_period,
                    [&] { return must_announce_ && !problem_; });
    return !stop.stop_requested();
  }

  Result<void> acquire_or_renew() {
    const auto found = api_.read();
    if (!found) return fail(found.error());
    observe(*found);
    if (observed_.holder != identity_) {
      step_down();
      if (!observed_.holder.empty() && uptime() < observed_at_ + observed_.duration)
        return send_announcement();
    }

    // Other replicas may time the Lease from the moment of the write, so time it from before that.
    const Uptime sent_at = uptime();
    may_hold_ = true;
    const auto won = api_.write(claim());
    if (!won) return fail(won.error());
    if (!*won) return {};
    lead_until(sent_at + renew_deadline);
    must_announce_ = false;  // a leader has nobody to tell
    return {};
  }

  Result<void> send_announcement() {
    if (observed_.metadata.empty() || !must_announce_.exchange(false)) return {};
    Lease lease = observed_;
    lease.last_webhook = timestamp();
    const auto written = api_.write(lease);
    if (!written.value_or(false)) must_announce_ = true;
    return written.map([](bool /*is_written*/) {});
  }

  // Clocks differ between machines, so a Lease's age counts from when this replica saw it change.
  void observe(const std::optional<Lease>& found) {
    if (!found) {
      observed_.metadata.clear();  // Whoever held a deleted Lease may not have noticed yet.
      return;
    }
    if (found->holder != observed_.holder || found->renewed != observed_.renewed)
      observed_at_ = uptime();
    if (found->last_webhook != observed_.last_webhook) was_announced_ = true;
    observed_ = *found;
  }

  Lease claim() const {
    Lease lease = observed_;
    lease.duration = lease_duration;
    lease.renewed = timestamp();
    if (lease.holder != identity_) {
      lease.holder = identity_;
      lease.acquired = lease.renewed;
      if (!lease.metadata.empty()) ++lease.transitions;
    }
    return lease;
  }

  // If this fails, the Lease expires by itself.
  void release() {
    if (!may_hold_) return;
    step_down();
    const auto found = api_.read();
    if (!found || !*found || (*found)->holder != identity_) return;
    Lease lease = **found;
    lease.holder.clear();
    lease.duration = std::chrono::seconds(1);
    lease.renewed = timestamp();
    [[maybe_unused]] const auto released = api_.write(lease);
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

  std::atomic<bool> is_eligible_ = true;
  std::atomic<bool> must_announce_ = false;
  std::atomic<bool> was_announced_ = false;

  // Only the thread uses these, until it is joined.
  Lease observed_;
  Uptime observed_at_{};
  bool may_hold_ = false;  // a claim was sent, even if its answer was lost

  mutable std::mutex mutex_;
  std::condition_variable_any timer_;
  uint64_t term_ = 0;
  Uptime leads_until_{};
  std::optional<std::string> problem_;

  // Last, because it uses the other members.
  std::jthread thread_{[this](const std::stop_token& stop) { campaign(stop); }};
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
