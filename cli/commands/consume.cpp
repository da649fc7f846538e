#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "base/text.h"
#include "cli/console.h"
#include "cli/terminal.h"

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

struct ConsumeJob {
  kafka::ConsumeFrom from{};
  KeyFormat keys{};
  std::optional<int64_t> most_records{};
  std::optional<int64_t> longest_silence_ms{};
};

Result<std::optional<int64_t>> parse_count_flag(std::string_view flag, const std::string& value,
                                                int64_t most = INT32_MAX) {
  if (value.empty()) return std::nullopt;
  const auto count = parse_integer(value);
  if (count && *count >= 0 && *count <= most) return count;
  return fail("{} needs a whole number from 0 to {}, not '{}'", flag, most, printable(value));
}

Result<ConsumeJob> parse_consume_flags(const ConsumeFlags& flags) {
  const auto keys = flags.console.key_format("print.key");
  if (!keys) return fail(keys.error());
  if (!flags.offset.empty() && flags.partition.empty()) return fail("--offset needs --partition");
  const bool earliest = flags.offset == "earliest";
  const bool by_word = earliest || flags.offset == "latest";
  const auto offset = parse_count_flag("--offset", by_word ? "" : flags.offset, INT64_MAX);
  const auto partition = parse_count_flag("--partition", flags.partition);
  const auto most = parse_count_flag("--max-messages", flags.max_messages);
  const auto silence = parse_count_flag("--timeout-ms", flags.timeout_ms);
  for (const auto* count : {&offset, &partition, &most, &silence}) {
    if (!*count) return fail(count->error());
  }
  ConsumeJob job{
      {flags.group, flags.from_beginning || earliest, {}, *offset}, *keys, *most, *silence};
  if (*partition) job.from.partition = static_cast<int>(**partition);
  return job;
}

// Flushed at once, since a group's offset may pass only what has really been written.
bool print_record(const kafka::ConsoleRecord& record, const KeyFormat& keys) {
  std::string line;
  if (keys.shown) line.append(record.key.value_or("null")).append(keys.separator);
  line.append(record.value.value_or("null")).push_back('\n');
  return std::fwrite(line.data(), 1, line.size(), stdout) == line.size() &&
         std::fflush(stdout) == 0;
}

// Returns how many were printed.
Result<int64_t> print_records(kafka::Consumer& consumer, const ConsumeJob& job) {
  int64_t printed = 0;
  Instant last_heard = Clock::now();
  while (!interrupted() && printed != job.most_records) {
    const auto record = consumer.next(Duration(100));
    if (!record) return fail(record.error());
    if (!*record) {
      const auto& limit = job.longest_silence_ms;
      if (limit && Clock::now() - last_heard >= Duration(*limit)) break;
      continue;
    }
    if (!print_record(**record, job.keys)) {
      if (errno == EPIPE) break;
      return fail("cannot write to standard output: {}", std::generic_category().message(errno));
    }
    consumer.mark_done();
    ++printed;
    last_heard = Clock::now();
  }
  return printed;
}

Result<Exit> run_consume(const ConsumeFlags& flags) {
  const auto job = parse_consume_flags(flags);
  if (!job) return fail(job.error());
  const auto options = flags.console.reach_topic(TopicAccess::read);
  if (!options) return fail(options.error());
  const auto consumer = kafka::open_consumer(*options, job->from);
  if (!consumer) return fail(consumer.error());
  catch_interrupts();
  const auto printed = print_records(**consumer, *job);
  const auto finished = (*consumer)->finish();
  if (!printed) return fail(printed.error());
  print_message(fmt::format("Processed a total of {} messages\n", *printed));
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
          [given] { return run_consume(*given); }};
}

}  // namespace topickeeper
