#include "reconciler/server/log.h"

#include <algorithm>
#include <array>
#include <tuple>

#include <nlohmann/json.hpp>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "base/lookup.h"
#include "base/text.h"
#include "report/status/text.h"

namespace topickeeper {
namespace {

using LogJson = nlohmann::ordered_json;

std::string ascii_json(const LogJson& value) {
  return value.dump(-1, ' ', true, LogJson::error_handler_t::replace);
}

// Returns the members of a JSON object. The logger's pattern adds the braces.
std::string json_log_line(std::string_view event, std::string_view message,
                          const Log::Fields& fields, const std::vector<ConfigChange>& values) {
  LogJson line = {{"event", event}, {"message", message}};
  for (const auto& [name, value] : fields) line[std::string(name)] = value;
  for (const auto& [key, from, to] : values) {
    line["values"].push_back({{"key", key},
                              {"from", from ? LogJson(*from) : LogJson()},
                              {"to", to ? LogJson(*to) : LogJson()}});
  }
  const std::string object = ascii_json(line);
  return object.substr(1, object.size() - 2);
}

// Quotes a value that could be mistaken for more fields.
std::string log_value(const std::string& value) {
  const bool plain = value.find_first_of(" \"=") == std::string::npos && printable(value) == value;
  return plain && !value.empty() ? value : ascii_json(value);
}

std::string text_log_line(std::string_view event, std::string_view message,
                          const Log::Fields& fields, const std::vector<ConfigChange>& values) {
  std::string line = fmt::format("{}: {}", event, printable(message));
  for (const auto& [name, value] : fields) line += fmt::format(" {}={}", name, log_value(value));
  if (!values.empty()) line += " values=" + log_value(values_text(values));
  return line;
}

constexpr int max_new_items_logged = 50;

Log::Fields with_owner_field(Log::Fields fields, const std::string& owner) {
  if (!owner.empty()) fields.emplace_back("owner", owner);
  return fields;
}

void log_problem(Log& log, std::string_view event, const std::optional<std::string>& before,
                 const std::optional<std::string>& now, const std::string& owner = "") {
  if (now == before) return;
  log.write(now ? Log::Level::error : Log::Level::info, event, now.value_or("working again"),
            with_owner_field({}, owner));
}

// Two items with the same key are logged only once.
auto log_key(const Refusal& refusal) { return std::tie(refusal.resource, refusal.rule); }
auto log_key(const Warning& warning) { return std::tie(warning.resource, warning.message); }
auto log_key(const Drift& drift) { return std::tie(drift.resource, drift.state); }
auto log_key(const Finding& finding) {
  return std::tie(finding.resource, finding.check, finding.severity);
}

void log_item(Log& log, const Refusal& refusal) {
  log.write(Log::Level::warning, "refusal", refusal.message,
            with_owner_field({{to_string(refusal.resource.kind), refusal.resource.name},
                              {"rule", std::string(to_string(refusal.rule))},
                              {"manifest", to_string(refusal.where)}},
                             refusal.owner));
}

void log_item(Log& log, const Warning& warning) {
  log.write(
      Log::Level::warning, "warning", warning.message,
      with_owner_field({{to_string(warning.resource.kind), warning.resource.name}}, warning.owner));
}

void log_item(Log& log, const Drift& drift) {
  Log::Fields fields = {{to_string(drift.resource.kind), drift.resource.name},
                        {"state", std::string(to_string(drift.state))}};
  if (drift.until) fields.emplace_back("until", utc_timestamp(*drift.until));
  log.write(Log::Level::warning, "drift", drift.detail,
            with_owner_field(std::move(fields), drift.owner));
}

void log_item(Log& log, const Finding& finding) {
  log.write(finding.severity == Severity::error ? Log::Level::error : Log::Level::warning, "health",
            finding.message,
            {{to_string(finding.resource.kind), finding.resource.name},
             {"check", std::string(to_string(finding.check))},
             {"next", finding.next}});
}

template <typename Item>
void log_new_items(Log& log, std::string_view event, const std::vector<Item>& before,
                   const std::vector<Item>& now, const auto& should_log) {
  const auto key = [](const Item& item) { return log_key(item); };
  if (std::ranges::equal(before, now, {}, key, key)) return;
  std::set<decltype(key(now.front()))> known;
  for (const Item& item : before) {
    if (should_log(item)) known.insert(key(item));
  }
  int new_items = 0;
  for (const Item& item : now) {
    if (!should_log(item) || known.contains(key(item))) continue;
    if (++new_items <= max_new_items_logged) log_item(log, item);
  }
  if (new_items > max_new_items_logged) {
    log.write(Log::Level::warning, event,
              fmt::format("and {} more in /status", new_items - max_new_items_logged));
  }
}

void log_health(Log& log, const DaemonStatus& before, const DaemonStatus& now) {
  if (now.health == before.health) return;
  const HealthReport unchecked;
  log_new_items(log, "health", (before.health ? *before.health : unchecked).findings,
                now.health->findings, [](const Finding&) { return true; });
  const auto error_before = before.health ? before.health->error : std::nullopt;
  if (now.health->error && now.health->error != error_before && !now.cluster_problem)
    log.write(Log::Level::warning, "health", "cannot be checked: " + *now.health->error);
  if (before.health && is_healthy(before) != true && is_healthy(now) == true)
    log.write(Log::Level::info, "health", "healthy again");
}

}  // namespace

Log::Log(Format format)
    : format_(format),
      logger_(std::make_shared<spdlog::logger>("topickeeper",
                                               std::make_shared<spdlog::sinks::stderr_sink_mt>())) {
  logger_->set_pattern(format == Format::json ? R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l",%v})"
                                              : "%Y-%m-%dT%T.%eZ %-7l %v",
                       spdlog::pattern_time_type::utc);
}

void Log::write(Level level, std::string_view event, std::string_view message, const Fields& fields,
                const std::vector<ConfigChange>& values) {
  constexpr std::array levels = {spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  const std::string line = format_ == Format::json ? json_log_line(event, message, fields, values)
                                                   : text_log_line(event, message, fields, values);
  logger_->log(levels.at(static_cast<size_t>(level)), spdlog::string_view_t(line));
}

void Log::audit(const AppliedChange& change) {
  const ResourceKey resource = resource_of(change.action);
  Fields fields = {{"type", std::string(type_name(change.action))},
                   {to_string(resource.kind), resource.name},
                   {"result", std::string(to_string(result_of(change.outcome)))},
                   {"cause", std::string(to_string(change.cause))},
                   {"revision", change.revision}};
  if (!change.owner.empty()) fields.emplace_back("owner", change.owner);
  if (!change.author.empty()) fields.emplace_back("author", change.author);
  if (!change.outcome.detail.empty()) fields.emplace_back("detail", change.outcome.detail);
  write(change.outcome.is_error() ? Level::error : Level::info, "change", summarise(change.action),
        fields, changed_values(change.action));
}

void log_status_changes(Log& log, const DaemonStatus& before, const DaemonStatus& now) {
  if (now.revision != before.revision) {
    log.write(Log::Level::info, "revision", "now in force",
              {{"revision", now.revision}, {"title", now.revision_title}});
  }
  if (now.leader != before.leader) {
    log.write(Log::Level::info, "election", now.leader ? "now the leader" : "no longer the leader");
  }
  log_problem(log, "source", before.source_problem, now.source_problem);
  for (const OwnerStatus& owner : now.owners) {
    const OwnerStatus* earlier = find_by(before.owners, owner.name, &OwnerStatus::name);
    log_problem(log, "source", earlier ? earlier->problem : std::nullopt, owner.problem,
                owner.name);
  }
  log_problem(log, "cluster", before.cluster_problem, now.cluster_problem);
  log_problem(log, "election", before.election_problem, now.election_problem);
  if (now.moves.notice && now.moves.notice != before.moves.notice)
    log.write(Log::Level::warning, "moves", *now.moves.notice);
  if (now.rebalance_note && now.rebalance_note != before.rebalance_note)
    log.write(Log::Level::info, "rebalance", *now.rebalance_note);
  log_health(log, before, now);

  const auto all = [](const auto&) { return true; };
  log_new_items(log, "refusal", before.refusals, now.refusals, all);
  log_new_items(log, "warning", before.warnings, now.warnings, all);
  // Drift that is being corrected gets an audit line instead, whether that succeeds or fails. Drift
  // that is waiting will get one too, except in a dry run.
  log_new_items(log, "drift", before.drift, now.drift, [&](const Drift& drift) {
    if (drift.state == Drift::State::waiting) return now.dry_run;
    return drift.state != Drift::State::applying && drift.state != Drift::State::failing;
  });
}

}  // namespace topickeeper
