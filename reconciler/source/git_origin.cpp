#include <algorithm>

#include "base/text.h"
#include "reconciler/source/mirror.h"
#include "reconciler/source/revision.h"
#include "spec/git_manifests.h"

namespace topickeeper::source {
namespace {

constexpr size_t longest_title = 200;

bool is_ref_name(std::string_view name) {
  return !name.starts_with('-') && name.find_first_of("~^:?*[\\") == std::string_view::npos &&
         name.find("..") == std::string_view::npos && name.find("@{") == std::string_view::npos &&
         std::ranges::none_of(name, [](unsigned char c) { return c <= ' '; });
}

std::string title_of(const GitTree& tree) {
  const std::string& subject = tree.subject();
  size_t end = std::min(subject.size(), longest_title);
  while (end > 0 && (subject[end] & 0xc0) == 0x80) --end;  // not within a character
  return printable(subject.substr(0, end));
}

class GitOrigin final : public Origin {
 public:
  GitOrigin(Remote remote, SourceOptions options)
      : options_(std::move(options)),
        mirror_(std::move(remote), options_.branch, options_.timeout) {}

  Reading look(const std::stop_token& stop) override {
    const auto tip = mirror_.find_tip(stop);
    if (!tip) return fail(tip.error());
    if (known_ && mirror_.holds(tip->object)) return *known_;
    known_.reset();
    const auto tree = mirror_.fetch(*tip, stop);
    if (!tree) return fail(tree.error());
    auto reading = read(*tree);
    if (!reading) return fail_at(tree->commit(), reading.error());
    return *(known_ = std::move(*reading));
  }

 private:
  // The outer error is one that another try may not meet.
  Result<Reading> read(const GitTree& tree) const {
    const std::string& folder = options_.path;
    const std::string beside = folder.empty() ? settings_name : folder + "/" + settings_name;
    const bool has_its_own = tree.find(beside) != nullptr;
    auto saved = read_tree_file(tree, has_its_own ? beside : settings_name);
    if (!saved) return fail(saved.error());
    auto request = request_with(std::move(*saved), options_);
    if (!request) return Reading(fail_at(tree.commit(), request.error()));

    // The root's `manifests` are for the whole repository, and --path asks for a part.
    const auto left_out = [&](const std::string& path) {
      return !(path_within_tree(path).value_or("") + "/").starts_with(folder + "/");
    };
    const bool partial =
        !has_its_own && !folder.empty() && std::ranges::any_of(request->paths, left_out);
    if (!has_its_own || request->paths.empty()) {
      request->paths = {folder.empty() ? "." : folder};
      request->settings.common.manifests = request->paths;
      for (auto& named : request->settings.clusters) named.second.manifests = request->paths;
    }
    auto loaded = load_manifests(tree, *request);
    if (!loaded) return fail(loaded.error());
    return make_revision(tree.commit(), title_of(tree), std::move(*loaded), *request, partial);
  }

  SourceOptions options_;
  Mirror mirror_;
  std::optional<Reading> known_;  // of the commit that the mirror holds
};

}  // namespace

Result<std::unique_ptr<Origin>> git_origin(SourceOptions options) {
  if (!options.paths.empty()) return fail("give --git or paths, not both");
  if (options.timeout <= Duration::zero()) return fail("the timeout must be more than 0");
  auto remote = Remote::parse(options.git_url);
  if (!remote) return fail(remote.error());
  if (!is_ref_name(options.branch))
    return fail("'{}' is not the name of a branch or a tag", printable(options.branch));
  const auto path = path_within_tree(options.path);
  if (!path) return fail("--path {} is outside the repository", printable(options.path));
  options.path = *path;
  return std::make_unique<GitOrigin>(std::move(*remote), std::move(options));
}

}  // namespace topickeeper::source
