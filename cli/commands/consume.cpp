#include <utility>

#include "base/text.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/line_properties.h"
#include "cli/record_formatter.h"

namespace topickeeper {
namespace {

struct ConsumeFlags {
  ConsoleFlags console;
  bool from_beginning = false;
  bool skips_errors = false;
  std::string max_messages;
  std::string timeout_ms;
  std::string group;
  std::string partition;
  std::string offset;
  std::string isolation_level;
};

struct ConsumeRequest {
  kafka::ConsumeFrom from{};
  RecordFormatter formatter{};
  bool skips_errors = false;
  std::optional<int64_t> max_records{};
  std::optional<int64_t> idle_timeout_ms{};
};

Result<std::optional<int64_t>> parse_count_flag(std::string_view flag, const std::string& value,
                                                int64_t largest = INT32_MAX) {
  if (value.empty()) return std::nullopt;
  const auto count = parse_integer(value);
  if (count && *count >= 0 && *count <= largest) return count;
  return fail("{} needs a whole number from 0 to {}, not '{}'", flag, largest, printable(value));
}

// Two things can be said with either a flag or a property.
Result<ConsumeFlags> with_properties_resolved(ConsumeFlags flags) {
  std::vector<std::string>& properties = flags.console.client_properties;
  for (const std::string& property : std::exchange(properties, {})) {
    const auto [key, group] = key_and_value(property);
    if (key != "group.id") {
      properties.push_back(property);
      continue;
    }
    if (!flags.partition.empty()) return fail("group.id cannot be used with --partition");
    if (!flags.group.empty() && flags.group != group) return fail("two groups are named");
    flags.group = group;
  }
  if (!flags.isolation_level.empty())
    properties.push_back("isolation.level=" + flags.isolation_level);
  return flags;
}

Result<ConsumeRequest> parse_consume_flags(const ConsumeFlags& flags) {
  const auto formatter = RecordFormatter::from_properties(flags.console.properties);
  if (!formatter) return fail(formatter.error());
  if (!flags.offset.empty() && flags.partition.empty()) return fail("--offset needs --partition");
  const bool earliest = lower_case(flags.offset) == "earliest";
  const bool is_named = earliest || lower_case(flags.offset) == "latest";
  const auto offset = parse_count_flag("--offset", is_named ? "" : flags.offset, INT64_MAX);
  const auto partition = parse_count_flag("--partition", flags.partition);
  const auto max_records = parse_count_flag("--max-messages", flags.max_messages);
  const auto idle_timeout = parse_count_flag("--timeout-ms", flags.timeout_ms);
  for (const auto* count : {&offset, &partition, &max_records, &idle_timeout}) {
    if (!*count) return fail(count->error());
  }
  ConsumeRequest request{.from = {flags.group, flags.from_beginning || earliest, {}, *offset},
                         .formatter = *formatter,
                         .skips_errors = flags.skips_errors,
                         .max_records = *max_records,
                         .idle_timeout_ms = *idle_timeout};
  if (*partition) request.from.partition = static_cast<int>(**partition);
  return request;
}

// Whether --timeout-ms ends the run. Silence counts only once the brokers have shown that there is
// nothing more to read, and they get `timeout` to do so.
Result<bool> is_idle(kafka::Consumer& consumer, const ConsumeRequest& request, Duration silence,
                     Duration timeout) {
  if (!request.idle_timeout_ms || silence < Duration(*request.idle_timeout_ms)) return false;
  const std::optional<Error> pending = consumer.pending_read();
  if (!pending) return consumer.check_leaders().map([] { return true; });
  if (silence < Duration(*request.idle_timeout_ms) + timeout) return false;
  return fail(*pending);
}

// Returns how many were printed or skipped.
Result<int64_t> print_records(Context& context, kafka::Consumer& consumer,
                              const ConsumeRequest& request, Duration timeout) {
  int64_t printed = 0;
  Instant last_record_time = Clock::now();
  while (!context.interrupted() && printed != request.max_records) {
    const auto record = consumer.next(Duration(100));
    if (!record) return fail(record.error());
    if (!*record) {
      const auto silence = std::chrono::duration_cast<Duration>(Clock::now() - last_record_time);
      const auto idle = is_idle(consumer, request, silence, timeout);
      if (!idle) return fail(idle.error());
      if (*idle) break;
      continue;
    }
    const auto line = request.formatter.format(**record);
    if (!line && !request.skips_errors)
      return fail({line.error().message, "pass --skip-message-on-error to skip such records"});
    if (!line) context.printer.warning(line.error().message);
    // The group's offset must not pass a record that was not written.
    if (line) context.printer.result(*line);
    const std::error_code unwritten = context.printer.result_error();
    if (unwritten == std::errc::broken_pipe) break;
    if (unwritten) return fail("cannot write to standard output: {}", unwritten.message());
    consumer.mark_done();
    ++printed;
    last_record_time = Clock::now();
  }
  return printed;
}

Result<Exit> run_consume(Context& context, const ConsumeFlags& flags) {
  const auto request = parse_consume_flags(flags);
  if (!request) return fail(request.error());
  const auto options = flags.console.locate_topic(context, TopicAccess::read);
  if (!options) return fail(options.error());
  const auto consumer = kafka::open_consumer(*options, request->from);
  if (!consumer) return fail(consumer.error());
  context.catch_interrupts();
  const auto printed = print_records(context, **consumer, *request, options->timeout);
  const auto finished = (*consumer)->finish();
  if (!printed) return fail(printed.error());
  context.printer.message(fmt::format("Processed a total of {} messages\n", *printed));
  return finished.map([] { return Exit::ok; });
}

}  // namespace

Command consume_command() {
  const auto given = std::make_shared<ConsumeFlags>();
  Flags flags = {
      {"--from-beginning", "", "Start at the first record, unless the group has an offset",
       &given->from_beginning},
      {"--max-messages", "N", "Stop after this many records", &given->max_messages},
      {"--timeout-ms", "MS", "Stop when no record has come for this long", &given->timeout_ms},
      {"--group", "NAME", "Join this group, and commit what was printed", &given->group},
      {.name = "--partition",
       .value_name = "N",
       .help = "Read only this partition",
       .target = &given->partition,
       .excludes = {"--group"}},
      {.name = "--offset",
       .value_name = "OFFSET",
       .help = "Where to start in the partition: a number, earliest or latest",
       .target = &given->offset,
       .excludes = {"--from-beginning"},
       .choices = {"earliest", "latest"}},
      with_choices({"--isolation-level", "LEVEL", "read_uncommitted (default) or read_committed",
                    &given->isolation_level},
                   {"read_uncommitted", "read_committed"}),
      {"--skip-message-on-error", "", "Only warn of a record that its deserializer cannot read",
       &given->skips_errors},
  };
  given->console.declare(flags, "print.key=true");
  return {"consume", "Print a topic's records, like kafka-console-consumer", flags,
          [given](Context& context) {
            return with_properties_resolved(*given).and_then(
                [&](const ConsumeFlags& resolved) { return run_consume(context, resolved); });
          }};
}

}  // namespace topickeeper
