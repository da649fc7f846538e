#include "report/status/feedback.h"

#include "base/lookup.h"
#include "base/text.h"
#include "report/json/document.h"
#include "report/review/escape.h"
#include "report/status/text.h"

namespace topickeeper {
namespace {

constexpr size_t max_description_bytes = 130;  // GitHub takes 140 characters
constexpr size_t max_event_bytes = 400;
constexpr size_t max_events_in_text = 20;

std::string_view kind_name(Event::Kind kind) {
  constexpr auto names =
      std::to_array<std::string_view>({"pending-delete", "failure", "refusal", "corrected-drift"});
  return names.at(static_cast<size_t>(kind));
}

// An event for a state of the daemon. It is new only if no earlier one had its key, so a failure
// whose text changes with each try is told once.
struct Condition {
  Event event;
  std::string key;
};

std::vector<Condition> conditions_of(const DaemonStatus& status) {
  using enum Event::Kind;
  std::vector<Condition> found;
  const auto add = [&](Event::Kind kind, const std::string& owner, const ResourceKey& resource,
                       std::string_view message, std::string_view key) {
    found.push_back({{kind, owner.empty() ? status.owner : owner, resource,
                      truncated(message, max_event_bytes)},
                     fmt::format("{} {} {} {}", kind_name(kind), owner, to_string(resource), key)});
  };
  if (status.source_problem)
    add(failure, "", {}, "the newest manifests cannot be used: " + *status.source_problem,
        "source " + status.rejected_revision);
  if (status.cluster_problem)
    add(failure, "", {}, "the cluster cannot be used: " + *status.cluster_problem, "cluster");
  for (const OwnerStatus& owner : status.owners) {
    if (owner.problem) add(failure, owner.name, {}, *owner.problem, *owner.problem);
  }
  for (const auto& [resource, state, detail, until, owner] : status.drift) {
    if (state == Drift::State::failing) add(failure, owner, resource, detail, "");
    if (state == Drift::State::conflict)
      add(failure, owner, resource, to_string(resource) + ": " + detail, "");
    if (state == Drift::State::delete_pending && until) {
      add(pending_delete, owner, resource,
          fmt::format("{} will be deleted at {}: {}", to_string(resource), utc_timestamp(*until),
                      detail),
          "");
    }
  }
  for (const Refusal& one : status.refusals) {
    add(refusal, one.owner, one.resource, fmt::format("{} [{}]", one.message, to_string(one.rule)),
        fmt::format("{} {}", to_string(one.rule), one.key));
  }
  return found;
}

std::string with_owner(const Event& event) {
  return event.owner.empty() ? event.message : event.owner + ": " + event.message;
}

// Slack reads &, < and > as markup. Other chat servers read "@name" as a mention, unless a space of
// no width follows the sign.
std::string chat_text(std::string_view text) {
  static const std::map<char, std::string> escapes = {
      {'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'@', "@\u200b"}};
  std::string escaped;
  for (const char c : review::escape_line(text))
    escaped += value_in(escapes, c).value_or(std::string(1, c));
  return escaped;
}

std::string_view why_pending(const DaemonStatus& status) {
  const auto any_is = [&](Drift::State state) {
    return find_by(status.drift, state, &Drift::state) != nullptr;
  };
  if (status.cluster_problem) return "waiting for the cluster";
  if (any_is(Drift::State::applying) || any_is(Drift::State::waiting)) return "being applied";
  return any_is(Drift::State::delete_pending) ? "waiting before a delete"
                                              : "waiting for a pause to end";
}

}  // namespace

std::optional<CommitStatus> commit_status_of(const DaemonStatus& status) {
  using enum CommitStatus::State;
  const auto line = [](std::string_view text) {
    return truncated(review::escape_line(text), max_description_bytes);
  };
  if (!status.rejected_revision.empty()) {
    std::string_view problem = *status.source_problem;
    if (problem.starts_with(status.rejected_revision + ": "))
      problem.remove_prefix(status.rejected_revision.size() + 2);
    return CommitStatus{status.rejected_revision, failed, line(problem)};
  }
  if (status.revision.empty() || status.source_problem) return std::nullopt;
  if (status.revision == status.applied_revision)
    return CommitStatus{status.revision, applied, "applied"};
  std::vector<Event> reasons;
  for (auto& [event, key] : conditions_of(status)) {
    const bool is_about_revision = !event.resource.name.empty() ||
                                   event.kind == Event::Kind::refusal ||
                                   find_by(status.owners, event.owner, &OwnerStatus::name);
    if (is_about_revision && event.kind != Event::Kind::pending_delete)
      reasons.push_back(std::move(event));
  }
  if (!reasons.empty()) {
    const std::string count =
        reasons.size() > 1 ? fmt::format("{} problems, first ", reasons.size()) : "";
    return CommitStatus{status.revision, failed, line(count + with_owner(reasons.front()))};
  }

  return CommitStatus{status.revision, pending, std::string(why_pending(status))};
}

std::vector<Event> new_events(const DaemonStatus& before, const DaemonStatus& now) {
  std::set<std::string> known;
  for (Condition& condition : conditions_of(before)) known.insert(std::move(condition.key));
  std::vector<Event> events;
  for (auto& [event, key] : conditions_of(now)) {
    if (!known.contains(key)) events.push_back(std::move(event));
  }
  return events;
}

std::optional<Event> event_of(const AppliedChange& change) {
  const RecentChange recent = to_recent_change(change);
  if (change.cause != ChangeCause::drift || recent.result != ChangeResult::done ||
      recent.is_bookkeeping)
    return std::nullopt;
  return Event{Event::Kind::corrected_drift, change.owner, recent.resource,
               recent.summary + (recent.values.empty() ? "" : " (" + recent.values + ")")};
}

std::string notification_json(const Notification& notification) {
  constexpr auto labels =
      std::to_array<std::string_view>({"Pending delete", "Failed", "Refused", "Corrected drift"});
  std::vector<Event> events = notification.events;
  std::ranges::stable_sort(events, {},
                           [](const Event& event) { return std::tie(event.kind, event.owner); });
  const int64_t total = count_of(events) + notification.omitted;
  std::string text = chat_text(
      fmt::format("topickeeper on {}: {}", notification.cluster, counted(total, "event")));
  OutputJson list = OutputJson::array();
  for (const Event& event : events) {
    if (list.size() < max_events_in_text)
      text += fmt::format("\n{}: {}", labels.at(static_cast<size_t>(event.kind)),
                          chat_text(with_owner(event)));
    list.push_back(
        {{"kind", kind_name(event.kind)},
         {"owner", string_or_null(event.owner)},
         {"resource",
          event.resource.name.empty() ? OutputJson() : OutputJson(to_string(event.resource))},
         {"message", event.message}});
  }
  const auto listed = static_cast<int64_t>(std::min(events.size(), max_events_in_text));
  if (total > listed)
    text += fmt::format("\nand {} more; see the status page and the log", total - listed);
  return json_document({{"text", text},
                        {"mrkdwn", false},
                        {"unfurl_links", false},
                        {"unfurl_media", false},
                        {"cluster", notification.cluster},
                        {"revision", string_or_null(notification.revision)},
                        {"events", list},
                        {"omitted", notification.omitted}});
}

}  // namespace topickeeper
