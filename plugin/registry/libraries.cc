#include <uqdeeponet/plugin/files/whole_file.h>
#include <uqdeeponet/plugin/registry/libraries.h>
#include <uqdeeponet/plugin/registry/registry.h>
#include <uqdeeponet/surrogate/base/require.h>

#define BOOST_DLL_USE_STD_FS
#include <boost/dll/library_info.hpp>
#include <boost/dll/shared_library.hpp>

#include <dlfcn.h>

#include <algorithm>

namespace UQDeepONet {

void load_library(const std::filesystem::path &path) {
  open_for_reading(path);
  // A process with both of deal.II's libraries crashes, so this is read without loading.
  std::vector<std::string> sections;
  try {
    sections = boost::dll::library_info(path).sections();
  } catch (const std::exception &) {
    throw_error("{} is not a shared library for this machine.", path.string());
  }
  const auto has = [&](const char *name) {
    return std::ranges::find(sections, name) != sections.end();
  };
  const bool is_debug = has("uqdeeponet_debug");
  UQDEEPONET_REQUIRE(has(UQDEEPONET_FLAVOUR) || (!is_debug && !has("uqdeeponet_release")),
                     "{} was built for deal.II's {} library, and this program for the other. "
                     "Rebuild it with -DCMAKE_BUILD_TYPE={}",
                     path.string(), is_debug ? "Debug" : "Release",
                     is_debug ? "Release, or run uqdeeponet-debug." : "Debug, or run uqdeeponet.");

  try {
    // Never unloaded: the registry keeps the library's functions.
    namespace mode = boost::dll::load_mode;
    boost::dll::shared_library(path, mode::rtld_now | mode::rtld_global |
                                         static_cast<mode::type>(RTLD_NODELETE));
  } catch (const std::system_error &error) {
    throw_error("Cannot load {}: {}", path.string(), error.what());
  }
}

} // namespace UQDeepONet
