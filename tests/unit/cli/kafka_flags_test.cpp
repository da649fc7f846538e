#include "cli/kafka_flags.h"

#include "base/lookup.h"
#include "base/text.h"
#include "tests/unit/cli/command_fixture.h"

namespace topickeeper::testing {
namespace {

// The words of the result, with a bar between them, or else the error.
std::string translated_line(std::string_view line) {
  const auto words = transformed(split(line, ' '), [](auto word) { return std::string(word); });
  const std::vector<Command> commands = all_commands();
  const auto result = translate_arguments(*find_by(commands, words[0], &Command::name),
                                          std::span(words).subspan(1));
  return result ? join(result->words, "|") : result.error().message;
}

TEST(KafkaFlags, AreTranslated) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"topics -list -topic=a --force", "--list|--topic|a"},
      {"topics --topic --force", "--topic|--force"},
      {"topics --deleteConfig", "--deleteConfig needs a value"},
      {"topics --force=no", "--force takes no value"},
      {"topics --topic-id=x", "--topic-id is not supported"},
      {"configs --entity-type=groups", "--entity-type groups is not supported"},
      {"configs --entity-type topics", "--entity-type|topics"},
      {"acls --authorizer-properties=zookeeper.connect=a:1/b", "--zookeeper|a:1/b"},
      {"acls --authorizer-properties password=secret",
       "this value of --authorizer-properties is not supported"},
      {"acls --cluster -list", "--cluster-resource|--list"},
      {"acls --cluster prod --cluster", "--cluster|prod|--cluster-resource"},
      {"reassign --throttle -1", "--throttle|unlimited"},
      {"reassign --timeout 10000 --timeout 5s", "--timeout|5s"},
      {"groups --shift-by -1 --state --list", "--shift-by|-1|--state|--list"},
      {"produce --compression-codec --sync", "--command-property|compression.type=gzip|--sync"},
      {"produce --compression-codec lz4", "--command-property|compression.type=lz4"},
      {"produce --timeout 5 --timeout 5s", "--command-property|linger.ms=5|--timeout|5s"},
      {"produce --producer-property a=*", "--command-property|a=*"},
      {"plan -prune --force -- --owner=", "-prune|--force|--|--owner="},
  };
  for (const auto& [line, expected] : cases) EXPECT_EQ(translated_line(line), expected) << line;
}

TEST(KafkaFlags, AreReplacedOnlyByDeclaredFlags) {
  const std::vector<Command> commands = all_commands();
  for (const KafkaFlag& row : kafka_flags()) {
    for (const std::string_view name : split(row.commands, ' ')) {
      const Command* command = find_by(commands, name, &Command::name);
      ASSERT_NE(command, nullptr) << name;
      if (row.handling != KafkaFlag::Handling::replace) continue;
      for (const std::string_view word : split(row.text, ' '))
        EXPECT_TRUE(!word.starts_with("--") || find_by(command->flags, word, &Flag::name)) << word;
    }
  }
}

using KafkaFlagsInCommands = CommandTest;

TEST_F(KafkaFlagsInCommands, AnErrorSaysWhatToUse) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"consume --whitelist a.*", "name it with --topic"},
      {"consume --from-beg", "did you mean '--from-beginning'?"},
      {"topics --repl 3", "did you mean '--replica-assignment' or '--replication-factor'?"},
      {"produce --broker a:1", "did you mean '--broker-list'?"},
      {"topics --delete --topic= --if-exists", "--topic: it is empty"},
      {"plan --owner= --prune", "--owner: it is empty"},
      {"groups --delete --group g --topic t", "use --delete-offsets"},
      {"groups --describe --group g --state empty", "only --list"},
      {"consume --property print.keys=true", "did you mean 'print.key'?"},
      {"consume --value-deserializer com.example.Avro", "StringDeserializer"},
      {"produce --property headers.separator=\\|", "only plain text"},
      {"produce --property null.marker=,", "must differ"},
  };
  for (const auto& [line, message] : cases) {
    const CommandOutput output = run(line);
    EXPECT_EQ(output.exit, 1) << line;
    EXPECT_THAT(output.err, HasSubstr(message)) << line;
  }
  EXPECT_EQ(connections, 0);
}

TEST_F(KafkaFlagsInCommands, OneWithoutEffectIsAWarning) {
  const CommandOutput output = run("reassign --list --replica-alter-log-dirs-throttle 1000");
  EXPECT_EQ(output.exit, 0);
  EXPECT_THAT(output.err, HasSubstr("--replica-alter-log-dirs-throttle has no effect"));
  EXPECT_THAT(run("reassign --help").out, Not(HasSubstr("log-dirs")));
}

TEST_F(KafkaFlagsInCommands, ConfigsComeFromAFile) {
  write("topic.properties", "# Keep it.\ncleanup.policy = compact,delete\n");
  EXPECT_EQ(run("configs --alter --topic orders --add-config-file @topic.properties").exit, 0);
  EXPECT_THAT(run("configs --describe --topic orders").out,
              HasSubstr("cleanup.policy=compact,delete"));
  write("topic.properties", "");
  EXPECT_EQ(run("configs --alter --topic orders --add-config-file @topic.properties").exit, 1);
}

TEST_F(KafkaFlagsInCommands, AChangeOfReplicationFactorCanBeDisallowed) {
  const auto execute = [&](const std::string& replicas) {
    write("moves.json",
          R"({"partitions": [{"topic": "orders", "partition": 0, "replicas": )" + replicas + "}]}");
    return run(
        "reassign --execute --reassignment-json-file @moves.json "
        "--disallow-replication-factor-change");
  };
  EXPECT_THAT(execute("[1, 2, 3]").err, HasSubstr("orders-0 from 2 to 3"));
  EXPECT_EQ(cluster.writes_made, 0);
  EXPECT_EQ(execute("[1, 3]").exit, 0);
}

TEST_F(KafkaFlagsInCommands, GroupsAreListedByState) {
  consumers->groups["idle"] = {.name = "idle", .state = "Empty"};
  consumers->groups["busy"] = {.name = "busy", .state = "Stable"};
  EXPECT_THAT(run("groups --list --state").out,
              ::testing::MatchesRegex("GROUP +STATE *\nbusy +Stable *\nidle +Empty *\n"));
  EXPECT_THAT(run("groups --list --state EMPTY,dead").out,
              ::testing::MatchesRegex("GROUP +STATE *\nidle +Empty *\n"));
  EXPECT_EQ(run("groups --list --in-state stable").out, "busy\n");
  EXPECT_THAT(run("groups --list --state stabel").err, HasSubstr("did you mean 'stable'?"));
}

}  // namespace
}  // namespace topickeeper::testing
