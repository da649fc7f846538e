#include "reconciler/source/source.h"

#include <condition_variable>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <thread>

#include <gmock/gmock.h>

#include "base/os/git.h"
#include "base/text.h"
#include "reconciler/source/remote.h"
#include "spec/source/disk_tree.h"
#include "spec/source/search.h"

namespace topickeeper::source_test {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

constexpr auto test_timeout = std::chrono::seconds(20);

std::string manifest(const std::string& topic) { return "topics:\n  - name: " + topic + "\n"; }

std::string names_in(const Desired& desired) {
  std::vector<std::string> names;
  names.reserve(desired.topics.size());
  for (const TopicSpec& topic : desired.topics) names.emplace_back(topic.name);
  return join(names, " ");
}

class FolderSource : public ::testing::Test {
 protected:
  void SetUp() override {
    std::string root = ::testing::TempDir() + "source-XXXXXX";
    ASSERT_NE(::mkdtemp(root.data()), nullptr);
    root_ = root;
    tree_ = root_ / "tree";
    fs::create_directory(tree_);
    options_ = {.paths = {tree_}, .interval = std::chrono::hours(1), .timeout = test_timeout};
  }

  void TearDown() override {
    source_.reset();
    for (const auto& [name, value] : variables_)
      value ? ::setenv(name.c_str(), value->c_str(), 1) : ::unsetenv(name.c_str());
    fs::remove_all(root_);
  }

  void set_variable(const char* name, const std::string& value) {
    const char* before = std::getenv(name);
    variables_.emplace(name, before ? std::optional<std::string>(before) : std::nullopt);
    ::setenv(name, value.c_str(), 1);
  }

  void write(const fs::path& path, const std::string& text) const {
    fs::create_directories((tree_ / path).parent_path());
    std::ofstream(tree_ / path) << text;
  }

  void start() {
    source_ = follow_source(options_, [this] {
                const std::lock_guard lock(mutex_);
                woken_.notify_all();
              }).value();
  }

  // Only a call of the WakeCallback ends the wait early.
  SourceState wait_for(const std::function<bool(const SourceState&)>& condition) {
    std::unique_lock lock(mutex_);
    const bool met =
        woken_.wait_for(lock, test_timeout, [&] { return condition(source_->current()); });
    if (!met)
      throw std::runtime_error("timed out; the problem: " +
                               source_->current().problem.value_or(""));
    return source_->current();
  }

  std::shared_ptr<const Revision> wait_for_topics(const std::string& names) {
    return wait_for([&](const SourceState& state) {
             return state.last_good && !state.problem &&
                    names_in(state.last_good->desired) == names;
           })
        .last_good;
  }

  std::shared_ptr<const Revision> wait_for_revision(
      const std::function<bool(const Revision&)>& condition) {
    return wait_for([&](const SourceState& state) {
             return state.last_good && condition(*state.last_good);
           })
        .last_good;
  }

  void use_own_settings(const fs::path& path) {
    Diagnostics found;
    options_.settings = load_settings(DiskTree(), tree_ / path, found);
    ASSERT_THAT(found, IsEmpty());
  }

  SourceState wait_for_problem(const std::string& start = "") {
    return wait_for([&](const SourceState& state) {
      return state.problem && state.problem->starts_with(start);
    });
  }

  fs::path root_;
  fs::path tree_;
  SourceOptions options_;
  EnvironmentChanges variables_;
  std::mutex mutex_;
  std::condition_variable woken_;
  std::unique_ptr<RevisionSource> source_;
};

class GitSource : public FolderSource {
 protected:
  void SetUp() override {
    FolderSource::SetUp();
    fs::create_directory(root_ / "tmp");
    set_variable("TMPDIR", root_ / "tmp");
    set_variable("GIT_CONFIG_GLOBAL", "/dev/null");
    options_.paths.clear();
    options_.git_url = tree_;
    git({"init", "--quiet", "--initial-branch=main"});
  }

  std::string git(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"-c", "user.name=A", "-c", "user.email=a@example.com"});
    return std::string(trim(Git{tree_}.run(std::move(arguments)).value()));
  }

  std::string commit() const {
    git({"add", "--all"});
    git({"commit", "--quiet", "--message=Change topics"});
    if (source_) source_->check_soon();
    return git({"rev-parse", "HEAD"});
  }
};

TEST_F(GitSource, FollowsCommitsAndForcePushesAndCleansUp) {
  write("a.yaml", manifest("a"));
  write(".hidden/b.yaml", manifest("hidden"));
  write("README.md", "[");
  const std::string first = commit();
  start();
  EXPECT_EQ(wait_for_topics("a")->id, first);
  EXPECT_EQ(source_->current().last_good->title, "Change topics");
  write("more/b.yml", manifest("b"));
  commit();
  wait_for_topics("a b");
  git({"reset", "--quiet", "--hard", first});
  write("c.yaml", manifest("c"));
  const std::string rewritten = commit();
  EXPECT_EQ(wait_for_topics("a c")->id, rewritten);
  source_.reset();
  EXPECT_TRUE(fs::is_empty(root_ / "tmp"));
}

TEST_F(GitSource, KeepsTheLastGoodRevisionThroughABadCommitAndAnOutage) {
  write("a.yaml", manifest("a"));
  const std::string first = commit();
  start();
  const auto last_good = wait_for_topics("a");
  write("a.yaml", manifest("a") + "    partitions: many\n");
  const std::string bad = commit();
  EXPECT_THAT(wait_for_problem().problem.value(), StartsWith(bad + ": a.yaml:3:17: "));
  git({"reset", "--quiet", "--hard", first});
  fs::rename(tree_, root_ / "away");
  source_->check_soon();
  EXPECT_EQ(wait_for_problem("cannot fetch").last_good, last_good);
  fs::rename(root_ / "away", tree_);
  source_->check_soon();
  EXPECT_EQ(wait_for_topics("a"), last_good);
}

TEST_F(GitSource, FollowsATagButPrefersABranchOfThatName) {
  write("a.yaml", manifest("a"));
  const std::string tagged = commit();
  git({"tag", "--message=Release", "live"});
  write("b.yaml", manifest("b"));
  const std::string newest = commit();
  options_.branch = "live";
  start();
  EXPECT_EQ(wait_for_topics("a")->id, tagged);
  git({"branch", "live"});
  source_->check_soon();
  EXPECT_EQ(wait_for_topics("a b")->id, newest);
}

TEST_F(GitSource, TakesOnlyTheHarmlessSettingsThatTheSourceSets) {
  options_.cluster = "prod";
  options_.settings.common = {
      .owner = "ours", .paused = true, .defaults = {4, 2}, .ignore_configs = {"a.*"}, .drain = {1}};
  write("topickeeper.yaml",
        "{manifests: [topics], owner: theirs, prune: true, paused: false, zookeeper: 'x:1',\n"
        " clusters: {prod: {drain: [2], defaults: {partitions: 9}}}}");
  write("topics/a.yaml", manifest("a"));
  write("other.yaml", "[");
  commit();
  start();
  const Settings settings = wait_for_topics("a")->settings;
  EXPECT_EQ(settings.owner, "ours");
  EXPECT_EQ(settings.zookeeper, "");
  EXPECT_FALSE(settings.prune);
  EXPECT_TRUE(settings.paused);
  EXPECT_EQ(settings.defaults.partitions, 9);
  EXPECT_EQ(settings.defaults.replication_factor, 2);
  EXPECT_THAT(settings.ignore_configs, ElementsAre("a.*"));
  EXPECT_THAT(settings.drain, ElementsAre(1, 2));
}

TEST_F(GitSource, UsesTheRootsSettingsWithoutTheirManifestsUnlessThePathHasItsOwn) {
  write("topickeeper.yaml", "{manifests: [all], paused: true}");
  write("all/a.yaml", manifest("a"));
  write("team/b.yaml", manifest("b"));
  commit();
  options_.path = "./team/";
  start();
  EXPECT_TRUE(wait_for_topics("b")->settings.paused);
  write("team/topickeeper.yaml", "manifests: [., ../all]");
  commit();
  EXPECT_FALSE(wait_for_topics("a b")->settings.paused);
}

TEST_F(GitSource, ReadsNothingOutsideTheRepository) {
  write("../outside.yaml", manifest("outside"));
  write(".shared/a.yaml", manifest("a"));
  fs::create_symlink(".shared/a.yaml", tree_ / "a.yaml");
  commit();
  start();
  wait_for_topics("a");
  fs::create_symlink(root_ / "outside.yaml", tree_ / "b.yaml");
  EXPECT_THAT(wait_for_problem(commit()).problem.value(), HasSubstr("b.yaml: a link must lead"));
  fs::remove(tree_ / "b.yaml");
  fs::create_symlink("../tree/../outside.yaml", tree_ / "c.yaml");
  EXPECT_THAT(wait_for_problem(commit()).problem.value(), HasSubstr("c.yaml: a link must lead"));
  write("topickeeper.yaml", "manifests: [../outside.yaml]");
  EXPECT_THAT(wait_for_problem(commit()).problem.value(), HasSubstr("outside the repository"));
}

TEST_F(GitSource, ReadsEitherSpellingAndNamesEachSettingsFileThatItDoesNotUse) {
  write("envs/prod/a.yaml", manifest("a"));
  write("envs/prod/topickeeper.yml", "paused: true");
  commit();
  options_.path = "envs/prod";
  start();
  EXPECT_TRUE(wait_for_topics("a")->settings.paused);
  EXPECT_THAT(source_->current().last_good->warnings, IsEmpty());
  for (const char* folder : {".", "envs", "envs/dev", "envs/prod", "envs/prod/team"})
    write(fs::path(folder) / "topickeeper.yaml", "{}");
  write("envs/prod/b.yaml", manifest("b"));
  commit();
  EXPECT_THAT(wait_for_topics("a b")->warnings,
              ElementsAre(StartsWith("envs/prod/topickeeper.yml: "),
                          StartsWith("envs/prod/team/topickeeper.yaml: "),
                          StartsWith("envs/topickeeper.yaml: "), StartsWith("topickeeper.yaml: ")));
}

TEST_F(GitSource, APathThatLeavesOutManifestsIsIncomplete) {
  write("topickeeper.yaml", "manifests: [all, team]");
  write("all/a.yaml", manifest("a"));
  write("team/b.yaml", manifest("b"));
  commit();
  options_.path = "team";
  start();
  EXPECT_THAT(wait_for_topics("b")->desired.incomplete.value(), HasSubstr("'manifests'"));
  write("topickeeper.yaml", "manifests: [team/b.yaml]");
  write("team/c.yaml", manifest("c"));
  commit();
  const auto wider = wait_for_topics("b c");
  EXPECT_EQ(wider->desired.incomplete, std::nullopt);
  EXPECT_THAT(wider->warnings, ElementsAre(HasSubstr("all of --path is read")));
}

TEST_F(GitSource, FollowsLinksToFoldersAndGoesOnWithoutASubmodule) {
  write("shared/a.yaml", manifest("a"));
  write("envs/prod/b.yaml", manifest("b"));
  fs::create_symlink("../../shared", tree_ / "envs/prod/shared");
  const std::string first = commit();
  options_.path = "envs/prod";
  start();
  EXPECT_EQ(wait_for_topics("a b")->desired.incomplete, std::nullopt);
  fs::create_directory(tree_ / "envs/prod/theme");
  git({"update-index", "--add", "--cacheinfo", "160000," + first + ",envs/prod/theme"});
  write("shared/c.yaml", manifest("c"));
  commit();
  EXPECT_EQ(wait_for_topics("a b c")->desired.incomplete,
            "the submodule envs/prod/theme is not fetched");
}

TEST(GitRemote, HidesTokensInTheAddress) {
  for (const char* url :
       {"https://git.example/a.git?private_token=hunter2", "https://git.example/a.git#hunter2",
        "https://me@git.example/a.git?a=1&token=hunter2", "ssh://git.example/a.git?t=hunter2",
        "me:hunter2@git.example:a.git"}) {
    const auto remote = source::Remote::parse(url).value();
    EXPECT_THAT(remote.display_url(), AllOf(HasSubstr("a.git"), Not(HasSubstr("hunter2"))));
    EXPECT_THAT(remote.redact(fmt::format("unable to access '{}/': hunter2 has expired", url)),
                AllOf(HasSubstr("has expired"), Not(HasSubstr("hunter2"))));
  }
}

TEST(GitRemote, FollowsARedirectOnlyWithinItsOrigin) {
  const auto remote = source::Remote::parse("https://me:hunter2@git.example/team/a").value();
  const auto outcome = [&](const std::string& to) {
    const auto moved = remote.redirected_to(to + "/info/refs?service=git-upload-pack");
    return moved ? moved->display_url() : moved.error().message;
  };
  for (const char* to : {"https://git.example/team/a.git", "https://GIT.example:443/team/a.git",
                         "/team/a.git", "../../a.git", "//git.example/team/a.git?t=hunter2"}) {
    EXPECT_EQ(outcome(to), "https://git.example/team/a.git") << to;
  }
  for (const char* to :
       {"http://git.example/a", "https://git.example:8443/a", "https://git.example.example/a",
        "https://git.example:hunter2@other.example/a", "//other.example/a?t=hunter2"}) {
    EXPECT_THAT(outcome(to), AllOf(HasSubstr("another origin"), Not(HasSubstr("hunter2")))) << to;
  }
  EXPECT_FALSE(source::Remote::parse("file:///a").value().redirected_to("/b/info/refs"));
}

TEST_F(GitSource, RefusesOptionsThatCanNeverWork) {
  for (const char* url : {"ext::true", "--upload-pack=true", "helper://x", "a\nb"}) {
    SourceOptions options = options_;
    options.git_url = url;
    EXPECT_FALSE(follow_source(options, {})) << url;
  }
  for (const char* branch : {"--all", "a:b", "*"}) {
    SourceOptions options = options_;
    options.branch = branch;
    EXPECT_FALSE(follow_source(options, {})) << branch;
  }
  options_.path = "a/../..";
  EXPECT_FALSE(follow_source(options_, {}));
}

TEST_F(GitSource, EndsAHangingFetchAtOnce) {
  const fs::path started = root_ / "started";
  set_variable("NOTIFY_SOCKET", root_ / "notify");
  set_variable("GIT_SSH_COMMAND",
               "test -z \"$NOTIFY_SOCKET\" && touch " + started.string() + "; sleep 60; true");
  options_.git_url = "ssh://localhost/topics.git";
  start();
  const Instant deadline = Clock::now() + test_timeout;
  while (!fs::exists(started) && Clock::now() < deadline) std::this_thread::sleep_for(Duration(2));
  ASSERT_TRUE(fs::exists(started));
  const Instant before = Clock::now();
  source_.reset();
  EXPECT_LT(Clock::now() - before, std::chrono::seconds(5));
}

TEST_F(GitSource, GivesTheTokenToOneOriginAndHidesAPassword) {
  write("../token", "secret\n");
  set_variable("TOPICKEEPER_GIT_TOKEN_FILE", root_ / "token");
  const auto remote = source::Remote::parse("https://me:hunter2@git.example/a.git").value();
  EXPECT_EQ(remote.display_url(), "https://git.example/a.git");
  EXPECT_THAT(remote.redact("at https://me:hunter2@git.example, hunter2"),
              AllOf(HasSubstr("https://git.example"), Not(HasSubstr("hunter2"))));
  const Git configured{.folder = tree_, .environment = remote.environment().value()};
  const auto header_for = [&](const char* url) {
    return configured.run({"config", "--get-urlmatch", "http.extraHeader", url}).value_or("none");
  };
  EXPECT_EQ(header_for("https://git.example/a.git"),
            "Authorization: Basic eC1hY2Nlc3MtdG9rZW46c2VjcmV0\n");
  EXPECT_EQ(header_for("https://git.example:8443/a.git"), "none");
  EXPECT_EQ(header_for("http://git.example/a.git"), "none");
}

TEST_F(FolderSource, NoticesChangesWithoutTheInterval) {
  write("a.yaml", manifest("a"));
  start();
  wait_for_topics("a");
  write("new/deep/b.yaml", manifest("b"));
  wait_for_topics("a b");
  write("new/deep/b.yaml", manifest("c"));
  const auto last_good = wait_for_topics("a c");
  write("a.yaml", "topics: 3\n");
  const SourceState state = wait_for_problem();
  EXPECT_THAT(state.problem.value(), HasSubstr("a.yaml:1:9: "));
  EXPECT_EQ(state.last_good, last_good);
  fs::remove(tree_ / "a.yaml");
  EXPECT_NE(wait_for_topics("c")->id, last_good->id);
}

TEST_F(FolderSource, ReadsAConfigMapSwapAsOneRevision) {
  write("..1/a.yaml", manifest("a"));
  fs::create_symlink("..1", tree_ / "..data");
  fs::create_symlink("..data/a.yaml", tree_ / "a.yaml");
  start();
  EXPECT_EQ(wait_for_topics("a")->desired.topics[0].where.path(), (tree_ / "a.yaml").string());
  write("..2/b.yaml", manifest("b"));
  write("..2/topickeeper.yaml", "{paused: true, manifests: [b.yaml]}");
  fs::create_symlink("..2", tree_ / "..data_tmp");
  fs::rename(tree_ / "..data_tmp", tree_ / "..data");
  EXPECT_TRUE(wait_for_topics("b")->settings.paused);
}

TEST_F(FolderSource, FollowsEditsToItsOwnSettingsButKeepsItsIdentity) {
  write("topics/a.yaml", manifest("a"));
  write("topickeeper.yml",
        "{manifests: [topics], owner: first, paused: true, protect: [a],\n"
        " ignoreConfigs: [b], drain: [1, 2], deleteAfter: 2s}");
  use_own_settings("topickeeper.yml");
  options_.paths.clear();
  options_.apply_flags = [](Settings& settings) { settings.drain.insert(2); };
  start();
  const auto first = wait_for_topics("a");
  EXPECT_EQ(first->settings.delete_after, std::chrono::seconds(2));
  EXPECT_EQ(first->desired.incomplete, std::nullopt);
  EXPECT_THAT(first->warnings, IsEmpty());

  write("topickeeper.yml", "{manifests: [topics], owner: second, protect: [c]}");
  const auto second = wait_for_revision([](const Revision& now) { return !now.settings.paused; });
  EXPECT_THAT(second->settings.protect, ElementsAre("c"));
  EXPECT_THAT(second->settings.ignore_configs, IsEmpty());
  EXPECT_THAT(second->settings.drain, ElementsAre(2));
  EXPECT_EQ(second->settings.owner, "first");
  EXPECT_THAT(second->warnings, ElementsAre(HasSubstr("'owner' has changed; restart")));
}

TEST_F(FolderSource, NoticesAPauseInItsOwnSettingsOutsideTheFolder) {
  write("a.yaml", manifest("a"));
  write("../own.yaml", "protect: [ours]");
  write("topickeeper.yml", "protect: [theirs]");
  use_own_settings("../own.yaml");
  start();
  EXPECT_THAT(wait_for_topics("a")->settings.protect, ElementsAre("ours", "theirs"));
  write("../own.yaml", "paused: true");
  const auto paused = wait_for_revision([](const Revision& now) { return now.settings.paused; });
  EXPECT_THAT(paused->settings.protect, ElementsAre("theirs"));
}

TEST_F(FolderSource, NamesTheSettingsOfSeveralFolders) {
  write("one/a.yaml", manifest("a"));
  write("two/topickeeper.yaml", "paused: true");
  options_.paths = {tree_ / "one", tree_ / "two"};
  start();
  EXPECT_THAT(wait_for_topics("a")->warnings,
              ElementsAre(HasSubstr("two/topickeeper.yaml: this settings file is not used")));
}

TEST_F(FolderSource, KeepsItsManifestsWithinTheFolder) {
  write("../outside.yaml", manifest("outside"));
  write("topickeeper.yaml", "manifests: [../outside.yaml]");
  start();
  EXPECT_THAT(wait_for_problem().problem.value(), HasSubstr("it is outside"));
}

}  // namespace
}  // namespace topickeeper::source_test
