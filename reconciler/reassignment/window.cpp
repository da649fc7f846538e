#include "reconciler/reassignment/window.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "cluster/store/throttles.h"

namespace topickeeper {
namespace {

// Reordering and dropping replicas copy nothing, so only the size of a request limits them.
constexpr int max_moves_in_flight = 1000;

// Leaves room in a topic's throttle list for what others have put there.
constexpr size_t max_own_list_size = max_throttle_list_size * 3 / 4;

struct WaitingMove {
  size_t job = 0;
  const PartitionMove* partition = nullptr;
  Replicas destinations{};
  bool urgent = false;
  int64_t backlog = 0;  // of the busiest of its brokers

  int64_t bytes() const { return partition->bytes.value_or(1); }
};

// An amount for each broker, in each direction. Kafka throttles the two separately.
struct Traffic {
  std::map<BrokerId, int64_t> sent{};
  std::map<BrokerId, int64_t> received{};

  void add(BrokerId source, const Replicas& destinations, int64_t amount) {
    for (const BrokerId id : destinations) {
      sent[source] += amount;
      received[id] += amount;
    }
  }

  int64_t highest(BrokerId source, const Replicas& destinations) {
    int64_t most = sent[source];
    for (const BrokerId id : destinations) most = std::max(most, received[id]);
    return most;
  }
};

// Counts the copies in flight.
class Window {
 public:
  explicit Window(MoveLimits limits) : limits_(limits) {}

  bool is_full() const { return partitions_ >= limits_.partitions; }

  // `depth` is the most copies that any of its brokers may then have in that direction.
  bool fits(const WaitingMove& move, int depth) {
    const BrokerId source = move.partition->source;
    const auto is_busy = [&](BrokerId id) { return per_broker_[id] >= limits_.per_broker; };
    return !is_full() && copies_.highest(source, move.destinations) < depth && !is_busy(source) &&
           std::ranges::none_of(move.destinations, is_busy);
  }

  void add(BrokerId source, const Replicas& destinations) {
    if (destinations.empty()) return;
    ++partitions_;
    ++per_broker_[source];
    for (const BrokerId id : destinations) ++per_broker_[id];
    copies_.add(source, destinations, 1);
  }

 private:
  MoveLimits limits_;
  int partitions_ = 0;
  std::map<BrokerId, int> per_broker_;
  Traffic copies_;
};

class WindowFiller {
 public:
  WindowFiller(std::span<const ReassignmentJob> jobs, MoveLimits limits)
      : jobs_(jobs),
        limits_(limits),
        window_(limits),
        drain_window_(limits),
        list_sizes_(jobs.size()),
        picked_(jobs.size()) {}

  std::vector<std::vector<Move>> fill() && {
    std::vector<WaitingMove> waiting = count_in_flight_and_list_waiting();
    const auto copies_nothing = [](const WaitingMove& move) { return move.destinations.empty(); };
    for (const WaitingMove& move : waiting) {
      if (copies_nothing(move)) pick(move);
    }
    std::erase_if(waiting, copies_nothing);
    const auto priority = [](const WaitingMove& move) {
      return std::tuple(move.urgent, move.backlog, move.bytes());
    };
    std::ranges::stable_sort(waiting, std::greater(), priority);
    const auto others = std::ranges::partition_point(waiting, &WaitingMove::urgent);
    pick_copies({waiting.begin(), others}, drain_window_);
    pick_copies({others, waiting.end()}, window_);
    for (std::vector<Move>& moves : picked_) std::ranges::sort(moves, {}, &Move::partition);
    return std::move(picked_);
  }

 private:
  static bool may_start(const ReassignmentJob& job, const PartitionMove& partition) {
    return partition.phase == MovePhase::waiting && !partition.problem &&
           job.phase == JobPhase::moving && !job.writing && job.entry.cancelled.empty();
  }

  std::vector<WaitingMove> count_in_flight_and_list_waiting() {
    std::vector<WaitingMove> waiting;
    Traffic backlog;
    for (size_t job = 0; job < jobs_.size(); ++job) {
      for (const PartitionMove& partition : jobs_[job].partitions) {
        if (!partition.is_unfinished()) continue;
        WaitingMove move{job, &partition, partition.move.added(),
                         jobs_[job].is_urgent(partition.move)};
        backlog.add(partition.source, move.destinations, move.bytes());
        if (partition.is_in_flight()) count(move);
        if (may_start(jobs_[job], partition)) waiting.push_back(std::move(move));
      }
    }
    for (WaitingMove& move : waiting)
      move.backlog = backlog.highest(move.partition->source, move.destinations);
    return waiting;
  }

  // Copies that share a broker share its rate, so idle brokers get a copy before busy ones get
  // more.
  void pick_copies(std::span<const WaitingMove> moves, Window& window) {
    std::vector<bool> taken(moves.size());
    for (int depth = 1; depth <= limits_.per_broker && !window.is_full(); ++depth) {
      for (size_t i = 0; i < moves.size(); ++i) {
        if (!taken[i] && window.fits(moves[i], depth)) taken[i] = pick(moves[i]);
      }
    }
  }

  bool pick(const WaitingMove& move) {
    if (in_flight_ >= max_moves_in_flight || list_sizes_[move.job] >= max_own_list_size ||
        closed_.contains(move.job))
      return false;
    if (move.partition->starts_alone) {
      if (!picked_[move.job].empty()) return false;
      closed_.insert(move.job);
    }
    picked_[move.job].push_back(move.partition->move);
    count(move);
    return true;
  }

  void count(const WaitingMove& move) {
    const PartitionMove& partition = *move.partition;
    ++in_flight_;
    list_sizes_[move.job] += throttle_list_size(partition.move);
    window_.add(partition.source, move.destinations);
    // A drain does not wait for the copies that were running before it was asked for.
    if (move.urgent || !partition.inherited) drain_window_.add(partition.source, move.destinations);
  }

  std::span<const ReassignmentJob> jobs_;
  MoveLimits limits_;
  Window window_;
  Window drain_window_;
  int in_flight_ = 0;
  std::vector<size_t> list_sizes_;
  std::set<size_t> closed_;  // jobs that start one move alone
  std::vector<std::vector<Move>> picked_;
};

}  // namespace

std::vector<std::vector<Move>> fill_window(std::span<const ReassignmentJob> jobs,
                                           MoveLimits limits) {
  return WindowFiller(jobs, limits).fill();
}

}  // namespace topickeeper
