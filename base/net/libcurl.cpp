#include "base/net/libcurl.h"

#include <dlfcn.h>

namespace topickeeper {
namespace {

Result<Libcurl> load_libcurl() {
  void* library = ::dlopen("libcurl.so.4", RTLD_NOW);
  const auto find = [&]<typename Function>(const char* name, Function& function) {
    function = reinterpret_cast<Function>(::dlsym(library, name));
    return function != nullptr;
  };
  Libcurl curl{};
  decltype(&curl_global_init) global_init = nullptr;
  const bool found =
      library && find("curl_global_init", global_init) && find("curl_easy_init", curl.easy_init) &&
      find("curl_easy_cleanup", curl.easy_cleanup) && find("curl_easy_setopt", curl.easy_setopt) &&
      find("curl_easy_perform", curl.easy_perform) &&
      find("curl_easy_getinfo", curl.easy_getinfo) &&
      find("curl_easy_strerror", curl.easy_strerror) &&
      find("curl_slist_append", curl.slist_append) &&
      find("curl_slist_free_all", curl.slist_free_all);
  if (found && global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK) return curl;
  return fail({"cannot load libcurl.so.4", "install libcurl; on Debian, the package libcurl4",
               ErrorCode::rejected});
}

}  // namespace

const Result<Libcurl>& libcurl() {
  static const Result<Libcurl> loaded = load_libcurl();
  return loaded;
}

}  // namespace topickeeper
