#include "report/status/page.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"
#include "report/listing/pauses.h"
#include "report/review/escape.h"
#include "report/status/style_sheet.h"

namespace topickeeper {
namespace {

constexpr size_t max_page_rows = 50;
constexpr size_t max_page_text = 4000;

// Markup. Plain strings get into it only through `html`, which escapes them.
struct Html {
  std::string markup{};

  void operator+=(const Html& more) { markup += more.markup; }
};

std::string as_markup(const Html& fragment) { return fragment.markup; }
std::string as_markup(int64_t number) { return std::to_string(number); }

std::string as_markup(std::string_view text) {
  return review::escape_html(truncated(text, max_page_text));
}

Html html(const char* pattern, const auto&... values) {
  return {fmt::format(fmt::runtime(pattern), as_markup(values)...)};
}

std::string_view badge_class(DaemonStatus::Sync sync) {
  using enum DaemonStatus::Sync;
  if (sync == in_sync) return "good";
  if (sync == out_of_sync) return "warn";
  return sync == error ? "bad" : "";
}

std::string_view badge_class(Drift::State state) {
  using enum Drift::State;
  if (state == applying) return "info";
  if (state == delete_pending) return "warn";
  return state == failing || state == conflict ? "bad" : "";
}

std::string_view badge_class(ChangeResult result) {
  using enum ChangeResult;
  if (result == done) return "good";
  if (result == started) return "info";
  return result == skipped ? "warn" : "bad";
}

std::string_view badge_class(Severity severity) {
  return severity == Severity::error ? "bad" : "warn";
}

std::string_view badge_class(BrokerState state) {
  if (state == BrokerState::up) return "good";
  return state == BrokerState::down ? "bad" : "warn";
}

Html page_badge(std::string_view text, std::string_view css_class) {
  return html(R"(<span class="badge {}">{}</span>)", css_class, text);
}

Html page_badge(auto state) { return page_badge(to_string(state), badge_class(state)); }

Html page_time(const std::optional<WallTime>& time) {
  if (!time) return {};
  const std::string stamp = utc_timestamp(*time);
  return html(R"(<time datetime="{}">{} {}</time>)", stamp, stamp.substr(0, 10),
              stamp.substr(11, 8));
}

Html page_name(const ResourceKey& resource, const std::string& owner) {
  if (resource.name.empty()) return html("the cluster");
  const bool is_topic = resource.kind == ResourceKind::topic;
  return html("<code>{}</code><small>{}</small>", is_topic ? resource.name : to_string(resource),
              owner);
}

Html page_bar(int64_t part, int64_t whole) {
  return html(R"(<svg aria-hidden="true"><rect width="{}%" height="8"/></svg>)",
              100 * part / std::max<int64_t>(whole, 1));
}

std::string short_revision(const std::string& revision) {
  const bool is_hash = revision.find_first_not_of("0123456789abcdef") == std::string::npos;
  return is_hash ? revision.substr(0, 10) : revision;
}

// Returns nothing if there are no items.
Html page_table(std::string_view title, std::initializer_list<std::string_view> headings,
                const auto& items, const auto& cells_of) {
  if (items.empty()) return {};
  Html table = html("<section><h2>{}</h2><table><tr>", title);
  for (const std::string_view heading : headings) table += html("<th>{}</th>", heading);
  table += html("</tr>\n");
  const size_t shown = std::min(items.size(), max_page_rows);
  for (size_t i = 0; i < shown; ++i) table += html("<tr>{}</tr>\n", cells_of(items[i]));
  table += html("</table>");
  if (shown < items.size()) {
    table += html(R"(<p class="none">and {} more in /status</p>)",
                  static_cast<int64_t>(items.size() - shown));
  }
  return html("{}</section>\n", table);
}

Html health_badge(const DaemonStatus& status) {
  const auto healthy = is_healthy(status);
  if (!healthy) return page_badge("health unknown", "");
  if (!*healthy) return page_badge("unhealthy", "bad");
  return status.health->findings.empty() ? page_badge("healthy", "good")
                                         : page_badge("healthy, with warnings", "warn");
}

// "topickeeper: prod".
std::string page_title(const DaemonStatus& status) {
  return status.cluster_name.empty() ? "topickeeper" : "topickeeper: " + status.cluster_name;
}

Html page_header(const DaemonStatus& status) {
  return html(R"(<header><h1>{}</h1>{}{}{}{}<nav><a href="status">JSON</a>)"
              R"(<a href="metrics">Metrics</a></nav></header>)",
              page_title(status), health_badge(status), page_badge(status.sync),
              status.leader ? page_badge("leader", "info") : page_badge("standby", ""),
              status.dry_run ? page_badge("dry run", "warn") : Html());
}

Html page_facts(const DaemonStatus& status) {
  const auto fact = [](std::string_view name, const auto& value, std::string_view note) {
    return html("<div><dt>{}</dt><dd>{}<small>{}</small></dd></div>", name, value, note);
  };
  const auto known = [](const std::string& text) { return text.empty() ? "not yet read" : text; };
  return html(
      "<dl>{}{}{}{}</dl>\n",
      fact("Revision", known(short_revision(status.revision)), status.revision_title),
      fact("Topics", fmt::format("{} declared", status.declared_topics),
           fmt::format("{} drifted, {}", status.drift.size(),
                       counted(std::ssize(status.refusals), "refusal"))),
      fact("Cluster", known(status.cluster_id),
           status.owner.empty() ? "" : "as owner " + status.owner),
      fact("Last success", status.last_success ? page_time(status.last_success) : html("none yet"),
           "all times are UTC"));
}

Html page_problem(std::string_view title, const std::optional<std::string>& problem) {
  if (!problem) return {};
  return html(R"(<section class="problem"><h2>{}</h2><pre>{}</pre></section>)", title, *problem);
}

Html finding_cells(const Finding& finding) {
  return html("<td>{}</td><td>{}<small>Next: {}</small></td>",
              page_badge(to_string(finding.check), badge_class(finding.severity)), finding.message,
              finding.next);
}

Html page_health(const DaemonStatus& status) {
  if (!status.health) return {};
  if (status.health->error && !status.cluster_problem)
    return page_problem("The cluster's health cannot be checked", status.health->error);
  return page_table("Health", {"Check", "Finding"}, status.health->findings, finding_cells);
}

Html refusal_cells(const Refusal& refusal) {
  return html("<td>{}</td><td>{}</td><td>{}<small>{}</small></td><td><code>{}</code></td>",
              page_name(refusal.resource, refusal.owner),
              page_badge(to_string(refusal.rule), "bad"), refusal.message, refusal.hint,
              to_string(refusal.where));
}

Html drift_cells(const Drift* drift) {
  return html("<td>{}</td><td>{}</td><td>{}</td><td>{}</td>",
              page_name(drift->resource, drift->owner), page_badge(drift->state), drift->detail,
              page_time(drift->until));
}

Html warning_cells(const Warning& warning) {
  return html("<td>{}</td><td>{}</td>", page_name(warning.resource, warning.owner),
              warning.message);
}

Html change_cells(const RecentChange& change) {
  return html(
      "<td>{}</td><td>{}<small>{}</small><small>{}</small></td><td>{}</td><td>{}</td>"
      "<td><code>{}</code><small>{}</small></td><td>{}</td>",
      page_time(change.at), change.summary, change.values, change.detail, change.owner,
      change.cause, short_revision(change.revision), change.author, page_badge(change.result));
}

Html page_changes(std::span<const RecentChange> changes) {
  std::vector<RecentChange> shown(changes.begin(), changes.end());
  std::erase_if(shown, std::mem_fn(&RecentChange::is_bookkeeping));
  return page_table("Recent changes", {"Time", "Change", "Owner", "Cause", "Revision", "Result"},
                    shown, change_cells);
}

Html owner_cells(const OwnerStatus& owner) {
  return html(
      "<td>{}<small>{}</small></td><td>{}{}</td><td><code>{}</code></td><td>{}</td><td>{}</"
      "td><td>{}</td><td>{}</td>",
      owner.name, owner.problem.value_or(""), page_badge(owner.sync),
      owner.is_leased ? Html() : html(" {}", page_badge("standby", "")),
      short_revision(owner.revision), owner.declared_topics, owner.drifted, owner.refused,
      owner.unmanaged);
}

// Owners that need attention come first, so that the row limit does not hide them.
Html page_owners(std::vector<OwnerStatus> owners) {
  std::ranges::stable_sort(owners, std::greater(), &OwnerStatus::sync);
  return page_table("Owners",
                    {"Owner", "Sync", "Revision", "Topics", "Drifted", "Refused", "Unmanaged"},
                    owners, owner_cells);
}

Html unmanaged_cells(const Unmanaged& unmanaged) {
  return html("<td>{}</td><td>{}</td>", page_name(unmanaged.resource, ""), unmanaged.owner);
}

Html pause_cells(const PauseEntry& pause) {
  return html("<td><code>{}</code></td><td>{}</td><td>{}</td>", pause.glob,
              pause_end(pause).value_or(""), pause.reason);
}

// Drift that needs attention comes first, so that the row limit does not hide it.
Html page_drift(const std::vector<Drift>& drifts) {
  auto ordered = transformed(drifts, [](const Drift& drift) { return &drift; });
  std::stable_partition(ordered.begin(), ordered.end(), [](const Drift* drift) {
    return drift->state == Drift::State::failing || drift->state == Drift::State::conflict;
  });
  return page_table("Drift", {"Topic", "State", "Detail", "Until"}, ordered, drift_cells);
}

Html page_moves(const Progress& moves) {
  if (moves.partitions == 0) return {};
  const auto copying = copy_progress_text(moves);
  return html("<section><h2>Moves</h2>{}{} of {} moved{}{}</section>\n",
              moves.bytes ? page_bar(moves.bytes_done, *moves.bytes)
                          : page_bar(moves.partitions_done, moves.partitions),
              moves.partitions_done, counted(moves.partitions, "partition"),
              copying ? html(", {}", *copying) : Html(),
              moves.notice ? html("<p>{}</p>", *moves.notice) : Html());
}

Html page_rebalance(const std::optional<std::string>& note) {
  return note ? html("<section><h2>Automatic rebalance</h2>{}</section>\n", *note) : Html();
}

Html page_gauge(const Html& bar, const std::string& before, const std::string& after) {
  return html("{}{}{}", bar, before, before == after ? Html() : html(" → {}", after));
}

// The bar is the disk's use, or else the share of what the fullest broker holds.
Html disk_gauge(const BrokerLoad& load, int64_t most_bytes) {
  if (!load.before.bytes) return html("unknown");
  const int64_t bytes = *load.before.bytes;
  const auto use = Disk{bytes, load.capacity}.use();
  return html(
      "{}<small>{}</small>",
      page_gauge(page_bar(bytes, load.capacity.value_or(most_bytes)), rough_size(bytes),
                 rough_size(load.after.bytes.value_or(bytes))),
      use ? fmt::format("{} of {}", rough_percentage(*use), rough_size(*load.capacity)) : "");
}

Html page_brokers(const std::vector<BrokerStatus>& brokers) {
  Load highest{.bytes = 0};
  for (const BrokerStatus& broker : brokers) {
    const Load& load = broker.load.before;
    highest = {std::max(highest.replicas, load.replicas), std::max(highest.leaders, load.leaders),
               std::max(highest.bytes, load.bytes)};
  }
  const auto cells = [&](const BrokerStatus& broker) {
    const BrokerLoad& load = broker.load;
    const auto gauge = [&](int Load::*count) {
      return page_gauge(page_bar(load.before.*count, highest.*count),
                        std::to_string(load.before.*count), std::to_string(load.after.*count));
    };
    return html("<td>{} {}</td><td>{}</td><td>{}</td><td>{}</td><td>{}</td><td>{}</td>",
                load.broker, page_badge(broker.state), load.rack, disk_gauge(load, *highest.bytes),
                gauge(&Load::replicas), gauge(&Load::leaders),
                broker.current_leaders ? std::to_string(*broker.current_leaders) : "unknown");
  };
  return page_table("Brokers",
                    {"Broker", "Rack", "Disk", "Replicas", "Preferred leaders", "Leaders now"},
                    brokers, cells);
}

}  // namespace

std::string status_page(const DaemonStatus& status, std::span<const RecentChange> changes) {
  Html body = page_header(status);
  body += page_facts(status);
  body += page_problem("The newest manifests cannot be used", status.source_problem);
  body += page_problem("The cluster cannot be read", status.cluster_problem);
  body += page_problem("The leader election is failing", status.election_problem);
  body += page_health(status);
  body += page_owners(status.owners);
  body += page_table("Refused", {"Topic", "Rule", "Reason", "Manifest"}, status.refusals,
                     refusal_cells);
  body += page_drift(status.drift);
  body += page_table("Pauses", {"Topics", "Until", "Reason"}, status.pauses, pause_cells);
  body += page_moves(status.moves);
  body += page_rebalance(status.rebalance_note);
  body += page_table("Warnings", {"Topic", "Warning"}, status.warnings, warning_cells);
  body += page_changes(changes);
  body += page_table("Unmanaged", {"Resource", "Owner"}, status.unmanaged, unmanaged_cells);
  body += page_brokers(broker_statuses(status));
  return html(R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="refresh" content="10">
<title>{}: {}{}</title><style>{}</style></head>
<body>{}</body></html>
)",
              page_title(status), to_string(status.sync),
              is_healthy(status) == false ? ", unhealthy" : "", Html{std::string(status_style)},
              body)
      .markup;
}

}  // namespace topickeeper
