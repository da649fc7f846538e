#include "integrations/kubernetes/lease.h"

#include <array>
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

 private:
  void campaign(const std::stop_token& stop) {
    std::pair<uint64_t, std::optional<std::string>> reported;
    do {
      const Result<void> outcome = acquire_or_renew();
      set_problem(outcome ? std::nullopt : std::optional(outcome.error().message));
      if (auto current = std::pair(term(), problem()); current != reported) {
        reported = std::move(current);
        wake_();
      }
    } while (wait_for_next_try(stop));
  }

  // Returns false once it is time to stop.
  bool wait_for_next_try(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    return !timer_.wait_for(lock, stop, retry_period, [&] { return stop.stop_requested(); });
  }

  Result<void> acquire_or_renew() {
    const auto found = api_.read();
    if (!found) return fail(found.error());
    observe(*found);
    if (observed_.holder != identity_) {
      step_down();
      if (!observed_.holder.empty() && uptime() < observed_at_ + observed_.duration) return {};
    }

    // Other replicas may time the Lease from the moment of the write, so time it from before that.
    const Uptime sent_at = uptime();
    may_hold_ = true;
    const auto won = api_.write(claim());
    if (!won) return fail(won.error());
    if (*won) lead_until(sent_at + renew_deadline);
    return {};
  }

  // Clocks differ between machines, so a Lease's age counts from when this replica saw it change.
  void observe(const std::optional<Lease>& found) {
    if (!found) {
      observed_.metadata.clear();  // Whoever held a deleted Lease may not have noticed yet.
      return;
    }
    if (found->holder != observed_.holder || found->renewed != observed_.renewed)
      observed_at_ = uptime();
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
  void release() const {
    if (!may_hold_) return;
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
