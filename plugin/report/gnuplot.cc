#include <uqdeeponet/plugin/files/whole_file.h>
#include <uqdeeponet/plugin/parameters/parameter_table.h>
#include <uqdeeponet/plugin/report/gnuplot.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <boost/scope_exit.hpp>

#include <array>
#include <fcntl.h>
#include <format>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace UQDeepONet {

std::string Gnuplot::table(const Matrix<double> &rows, std::size_t block) {
  std::string name = std::format("$table{}", n_tables++);
  script += name + " << END\n";
  for (std::size_t i = 0; i < rows.n_rows(); ++i) {
    for (const double value : rows.row(i))
      script += (std::isfinite(value) ? exact_text(value) : "NaN") + " ";
    script += block > 0 && (i + 1) % block == 0 ? "\n\n" : "\n";
  }
  script += "END\n";
  return name;
}

void Gnuplot::figure(int width, int height, const std::string &commands) {
  script += std::format("reset\n"
                        "set terminal pngcairo noenhanced font 'sans,10' size {},{}\n"
                        "set output '{}.png'\n"
                        "set border 3 lc rgb '#606060'\n"
                        "set tics nomirror\n"
                        "set grid lc rgb '#d8d8d8' dt 1\n"
                        "set linetype 1 lc rgb '#0072b2' lw 2\n"
                        "set linetype 2 lc rgb '#d55e00' lw 2\n"
                        "set linetype 3 lc rgb '#808080' lw 1\n"
                        "set linetype 4 lc rgb '#f0c040'\n"
                        "{}\n"
                        "unset multiplot\n"
                        "unset output\n",
                        width, height, n_figures++, commands);
}

std::string Gnuplot::label(const std::string &words) {
  std::string plain = words.substr(0, 40);
  std::replace_if(
      plain.begin(), plain.end(), [](char c) { return !std::isalnum(c, std::locale::classic()); },
      ' ');
  return "'" + plain + "'";
}

std::vector<std::string> Gnuplot::draw() const {
  namespace fs = std::filesystem;
  std::string folder = fs::temp_directory_path() / "uqdeeponet-XXXXXX";
  UQDEEPONET_REQUIRE(mkdtemp(folder.data()) != nullptr, "Cannot create {}.", folder);
  BOOST_SCOPE_EXIT_ALL(&) {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  };
  std::ofstream(folder + "/script") << script;

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "log", O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  std::array<std::string, 3> words = {{"gnuplot", "--default-settings", "script"}};
  const std::array<char *, 4> arguments = {
      {words[0].data(), words[1].data(), words[2].data(), nullptr}};
  pid_t child = 0;
  const int failure =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  UQDEEPONET_REQUIRE(failure == 0, "gnuplot was not found. Install it, and run again.");
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  const auto content = [&](const std::string &name) {
    std::ifstream file = open_for_reading(fs::path(folder) / name);
    return std::string(std::istreambuf_iterator<char>(file), {});
  };
  if (status != 0)
    throw Error("gnuplot failed: " + content("log"));

  std::vector<std::string> pictures;
  pictures.reserve(n_figures);
  for (std::size_t i = 0; i < n_figures; ++i)
    pictures.push_back(content(std::format("{}.png", i)));
  return pictures;
}

} // namespace UQDeepONet
