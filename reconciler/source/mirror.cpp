#include "reconciler/source/mirror.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "base/text.h"

namespace topickeeper::source {
namespace {

// Starting a new repository drops the old commits, without running git gc.
constexpr int fetches_per_folder = 32;
// A download gets a longer timeout, since the remote has just shown that it answers.
constexpr int download_timeout_factor = 10;
constexpr size_t sha256_digits = 64;
const std::string local_ref = "refs/topickeeper/tip";

}  // namespace

Result<Git> Mirror::prepare(const std::stop_token& stop) {
  std::error_code failure;
  // A cleaner of temporary files may have deleted it.
  if (folder_.empty() || !std::filesystem::exists(folder_, failure)) {
    discard();
    std::string folder = std::filesystem::temp_directory_path(failure) / "topickeeper-XXXXXX";
    if (!failure && !::mkdtemp(folder.data())) failure.assign(errno, std::generic_category());
    if (failure) return fail("cannot create a temporary folder: {}", failure.message());
    folder_ = std::move(folder);
  }
  auto environment = remote_.environment();
  if (!environment) return fail(environment.error());
  return Git{.folder = folder_,
             .bare = true,
             .environment = std::move(*environment),
             .timeout = timeout_,
             .stop = stop};
}

Result<Mirror::Tip> Mirror::find_tip(const std::stop_token& stop) {
  const auto git = prepare(stop);
  if (!git) return cannot_fetch(git.error());
  // Prefer the branch. Git prefers a tag, so anyone who may push tags could override a protected
  // branch.
  std::vector<std::string> refs = {"refs/heads/" + branch_, "refs/tags/" + branch_};
  if (branch_.starts_with("refs/")) refs = {branch_};
  if (branch_.empty()) refs = {"HEAD"};
  std::vector<std::string> arguments = {"ls-remote", Remote::name};
  arguments.insert(arguments.end(), refs.begin(), refs.end());
  const auto listing = git->run(std::move(arguments));
  if (!listing) return cannot_fetch(listing.error());
  for (const std::string& ref : refs) {
    for (const std::string_view line : split(*listing, '\n')) {
      const auto fields = split(line, '\t');
      if (fields.size() == 2 && fields[1] == ref) return Tip{ref, std::string(fields[0])};
    }
  }
  return cannot_fetch({branch_.empty() ? "it has no default branch"
                                       : fmt::format("it has no branch or tag '{}'", branch_)});
}

Result<void> Mirror::download(Git git, const Tip& tip) {
  if (fetches_++ == 0) {
    const std::string format = tip.object.size() == sha256_digits ? "sha256" : "sha1";
    const auto made =
        git.run({"init", "--quiet", "--bare", "--template=", "--object-format=" + format});
    if (!made) return fail(made.error());
  }
  git.timeout *= download_timeout_factor;
  return git
      .run({"fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", Remote::name,
            fmt::format("+{}:{}", tip.ref, local_ref)})
      .and_then([&](const std::string&) {
        return git.run({"rev-parse", "--verify", local_ref});
      })
      .map([&](const std::string& object) { fetched_ = trim(object); });
}

Result<GitTree> Mirror::fetch(const Tip& tip, const std::stop_token& stop) {
  if (fetches_ >= fetches_per_folder) discard();
  auto tree = prepare(stop).and_then([&](const Git& git) {
    return download(git, tip).and_then([&] { return GitTree::read(git, local_ref); });
  });
  if (tree) return tree;
  discard();  // git may have left a lock or a partial pack
  return cannot_fetch(tree.error());
}

tl::unexpected<Error> Mirror::cannot_fetch(const Error& cause) const {
  return fail(ErrorCode::unavailable, "cannot fetch {}: {}", remote_.display_url(),
              remote_.redact(cause.message));
}

void Mirror::discard() {
  std::error_code ignored;
  if (!folder_.empty()) std::filesystem::remove_all(folder_, ignored);
  folder_.clear();
  fetched_.clear();
  fetches_ = 0;
}

}  // namespace topickeeper::source
