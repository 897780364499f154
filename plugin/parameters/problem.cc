#include <uqdeeponet/plugin/files/whole_file.h>
#include <uqdeeponet/plugin/parameters/handler_tools.h>
#include <uqdeeponet/plugin/parameters/parameter_table.h>
#include <uqdeeponet/plugin/parameters/problem.h>
#include <uqdeeponet/plugin/registry/libraries.h>
#include <uqdeeponet/plugin/registry/registry.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <deal.II/base/parameter_handler.h>

#include <boost/algorithm/string/join.hpp>

#include <sstream>

namespace UQDeepONet {
namespace {

using dealii::ParameterHandler;
using Direction = ParameterTable::Direction;

const std::string libraries_entry = "Additional shared libraries";
const std::string no_choice = "none";

/// What input_file() needs and finds, while a problem is being parsed on this thread.
struct InputFiles {
  std::filesystem::path base;
  /// By absolute path.
  std::map<std::string, std::string> contents;
};
thread_local InputFiles input_files;

std::string list_libraries(ParameterHandler &prm, Direction direction) {
  std::string libraries;
  ParameterTable(prm, direction)
      .entry(libraries_entry, libraries,
             "Libraries that register solvers or input distributions, separated by commas, and "
             "relative to the parameter file.");
  return libraries;
}

template <class Registry>
void declare_registry(ParameterHandler &prm, const std::string &section, const Registry &registry,
                      const std::string &help) {
  ParameterTable table(prm, Direction::declare);
  table.section(section, [&] {
    std::vector<std::string> names = {no_choice};
    for (const auto &entry : registry) {
      UQDEEPONET_REQUIRE(registry.count(entry.first) == 1,
                         "The name '{}' is registered twice under {}.", entry.first, section);
      names.push_back(entry.first);
      table.section(entry.first, [&] { entry.second.declare_parameters(prm); });
    }
    table.word("Name", 0, names, help);
  });
}

void declare_all(ParameterHandler &prm) {
  list_libraries(prm, Direction::declare);
  declare_problem(prm, "");
}

struct Override {
  explicit Override(const std::string &assignment) {
    const std::size_t equals = assignment.find('=');
    UQDEEPONET_REQUIRE(equals != std::string::npos && equals > 0,
                       "--set {}: expected Subsection/Entry=value.", assignment);
    UQDEEPONET_REQUIRE(assignment.find_first_of("#\r\n") == std::string::npos,
                       "--set {}: a parameter cannot hold a '#' or a line break.", assignment);
    path = dealii::Utilities::split_string_list(assignment.substr(0, equals), '/');
    UQDEEPONET_REQUIRE(!path.empty(), "--set {}: expected Subsection/Entry=value.", assignment);
    value = dealii::Utilities::trim(assignment.substr(equals + 1));
  }

  void apply(ParameterHandler &prm) const {
    const std::string context = "--set " + boost::join(path, "/") + ": ";
    const std::vector<std::string> sections(path.begin(), path.end() - 1);
    UQDEEPONET_REQUIRE(sections.empty() || prm.subsection_path_exists(sections),
                       "{}there is no subsection '{}'.", context, boost::join(sections, "/"));
    in_section(prm, boost::join(sections, "/"),
               [&] { with_plain_errors(context, [&] { prm.set(path.back(), value); }); });
  }

  std::vector<std::string> path;
  std::string value;
};

void parse(ParameterHandler &prm, const std::filesystem::path &file, const std::string &content,
           bool skip_undefined) {
  std::istringstream stream(content);
  with_plain_errors("", [&] { prm.parse_input(stream, file.string(), "", skip_undefined); });
}

/// The libraries declare subsections of their own, so they are found in a lenient first pass.
/// Returns their absolute paths.
std::string load_libraries(const std::filesystem::path &file, const std::string &content,
                           const std::vector<Override> &overrides) {
  ParameterHandler prm;
  list_libraries(prm, Direction::declare);
  parse(prm, file, content, true);
  std::filesystem::path base = file.parent_path();
  for (const Override &change : overrides)
    if (change.path == std::vector{libraries_entry}) {
      change.apply(prm);
      base = ".";
    }

  std::vector<std::string> paths;
  for (const std::string &name :
       dealii::Utilities::split_string_list(list_libraries(prm, Direction::parse))) {
    paths.push_back(std::filesystem::absolute(base / name).lexically_normal());
    try {
      load_library(paths.back());
    } catch (const std::exception &exception) {
      throw_error("{}: {}", libraries_entry, get_error_message(exception));
    }
  }
  return boost::join(paths, ", ");
}

template <class Registry, class... Arguments>
auto make_chosen(ParameterHandler &prm, const std::string &section, const Registry &registry,
                 const Arguments &...arguments) {
  const std::string name = prm.get({section}, "Name");
  decltype(registry.begin()->second.make(prm, arguments...)) made;
  ParameterTable table(prm, Direction::parse);
  if (name != no_choice)
    table.section(section, [&] {
      table.section(name, [&] { made = registry.find(name)->second.make(prm, arguments...); });
    });
  return made;
}

void anchor_data_files(ParameterHandler &prm, const std::filesystem::path &base) {
  in_section(prm, "Data files", [&] {
    for (const char *entry :
         {"Inputs", "Outputs", "Points", "Test inputs", "Test outputs", "Test points"})
      prm.set(entry, absolute_sources(prm.get(entry), base));
  });
}

Problem parse_from(ParameterHandler &prm, const std::string &section,
                   const std::filesystem::path &base) {
  Problem problem;
  input_files = {base, {}};
  std::map<std::string, std::string> chosen;
  in_section(prm, section, [&] {
    ParameterTable table(prm, Direction::parse);
    list_settings(table, problem.settings);
    UQDEEPONET_REQUIRE(!problem.settings.output_directory.empty(), "Output directory is empty.");
    for (const char *registry : {"Solver", "Inputs"})
      chosen[registry] = prm.get({registry}, "Name");
    problem.solver = make_chosen(prm, "Solver", registered_solvers());
    list_data_files(table, problem.data_files);
    problem.has_solver = problem.solver != nullptr;
    UQDEEPONET_REQUIRE(
        problem.has_solver || problem.data_files.given(),
        "The parameter file names no solver: set Name in subsection Solver, or name Data files.");
    UQDEEPONET_REQUIRE(chosen["Inputs"] == no_choice || !problem.data_files.given(),
                       "Set either Inputs/Name or Data files, since both give the samples.");
    if (!problem.has_solver)
      return;
    problem.layout = problem.solver->layout();
    problem.layout.validate();
    if (auto inputs = make_chosen(prm, "Inputs", registered_inputs(), problem.layout))
      problem.source = drawn_source(problem.solver, std::move(inputs));
  });

  HandlerValues found = values_of(prm, section, [&](const std::vector<std::string> &path) {
    return path.size() < 2 || !chosen.contains(path[0]) || chosen[path[0]] == path[1];
  });
  for (auto &entry : found.values.values)
    if (const auto file = input_files.contents.find(entry.second);
        file != input_files.contents.end())
      entry.second = file->second;
  problem.parameters = std::move(found.values);
  problem.parameters.values["Samples/Training"] = std::to_string(problem.settings.n_training);
  problem.parameter_text = std::move(found.text);
  return problem;
}

} // namespace

std::filesystem::path input_file(ParameterHandler &prm, const std::string &entry) {
  if (prm.get(entry).empty())
    return {};
  std::filesystem::path path =
      std::filesystem::absolute(input_files.base / prm.get(entry)).lexically_normal();
  input_files.contents[path] = describe_content(path);
  // So that the run's copy of the parameters finds the file too.
  prm.set(entry, path.string());
  return path;
}

void declare_problem(ParameterHandler &prm, const std::string &section) {
  in_section(prm, section, [&] {
    declare_registry(prm, "Solver", registered_solvers(), "The map to learn.");
    declare_registry(prm, "Inputs", registered_inputs(), "The distribution of the inputs.");
    ParameterTable table(prm, Direction::declare);
    DataFiles no_files;
    list_data_files(table, no_files);
    Settings defaults;
    list_settings(table, defaults);
  });
}

Problem parse_problem(ParameterHandler &prm, const std::string &section) {
  return parse_from(prm, section, ".");
}

Problem read_problem(const std::filesystem::path &parameter_file,
                     const std::vector<std::string> &overrides) {
  const std::string content = read_text(parameter_file);
  const std::vector<Override> changes(overrides.begin(), overrides.end());
  const std::string libraries = load_libraries(parameter_file, content, changes);

  ParameterHandler prm;
  declare_all(prm);
  parse(prm, parameter_file, content, false);
  // Those of the file are relative to it, and those of the command line to the working directory.
  anchor_data_files(prm, parameter_file.parent_path());
  for (const Override &change : changes)
    change.apply(prm);
  anchor_data_files(prm, "");
  prm.set(libraries_entry, libraries);

  Problem problem;
  with_plain_errors("", [&] { problem = parse_from(prm, "", parameter_file.parent_path()); });
  return problem;
}

std::string parameter_reference() {
  ParameterHandler prm;
  declare_all(prm);
  std::ostringstream printed;
  prm.print_parameters(printed, ParameterHandler::PRM | ParameterHandler::KeepDeclarationOrder);
  return printed.str();
}

} // namespace UQDeepONet
