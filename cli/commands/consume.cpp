
#include "base/text.h"
#include "cli/command.h"
#include "cli/console.h"

namespace topickeeper {
namespace {

struct ConsumeFlags {
  ConsoleFlags console;
  bool from_beginning = false;
  std::string max_messages;
  std::string timeout_ms;
  std::string group;
  std::string partition;
  std::string offset;
};

struct ConsumeRequest {
  kafka::ConsumeFrom from{};
  KeyFormat keys{};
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

Result<ConsumeRequest> parse_consume_flags(const ConsumeFlags& flags) {
  const auto keys = flags.console.key_format("print.key");
  if (!keys) return fail(keys.error());
  if (!flags.offset.empty() && flags.partition.empty()) return fail("--offset needs --partition");
  const bool earliest = flags.offset == "earliest";
  const bool is_named = earliest || flags.offset == "latest";
  const auto offset = parse_count_flag("--offset", is_named ? "" : flags.offset, INT64_MAX);
  const auto partition = parse_count_flag("--partition", flags.partition);
  const auto max_records = parse_count_flag("--max-messages", flags.max_messages);
  const auto idle_timeout = parse_count_flag("--timeout-ms", flags.timeout_ms);
  for (const auto* count : {&offset, &partition, &max_records, &idle_timeout}) {
    if (!*count) return fail(count->error());
  }
  ConsumeRequest request{.from = {flags.group, flags.from_beginning || earliest, {}, *offset},
                         .keys = *keys,
                         .max_records = *max_records,
                         .idle_timeout_ms = *idle_timeout};
  if (*partition) request.from.partition = static_cast<int>(**partition);
  return request;
}

std::string record_line(const kafka::ConsoleRecord& record, const KeyFormat& keys) {
  std::string line;
  if (keys.has_key) line.append(record.key.value_or("null")).append(keys.separator);
  line.append(record.value.value_or("null")).push_back('\n');
  return line;
}

// Returns how many were printed.
Result<int64_t> print_records(Context& context, kafka::Consumer& consumer,
                              const ConsumeRequest& request) {
  int64_t printed = 0;
  Instant last_record_time = Clock::now();
  while (!context.interrupted() && printed != request.max_records) {
    const auto record = consumer.next(Duration(100));
    if (!record) return fail(record.error());
    if (!*record) {
      const auto& limit = request.idle_timeout_ms;
      if (limit && Clock::now() - last_record_time >= Duration(*limit)) break;
      continue;
    }
    // The group's offset must not pass a record that was not written.
    context.printer.result(record_line(**record, request.keys));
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
  const auto printed = print_records(context, **consumer, *request);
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
  };
  given->console.declare(flags, "consumer", "print.key");
  return {"consume", "Print a topic's records, like kafka-console-consumer", flags,
          [given](Context& context) { return run_consume(context, *given); }};
}

}  // namespace topickeeper
