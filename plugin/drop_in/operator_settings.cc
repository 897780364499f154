#include <uqdeeponet/plugin/drop_in/operator_settings.h>
#include <uqdeeponet/plugin/parameters/handler_tools.h>
#include <uqdeeponet/plugin/parameters/parameter_table.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <deal.II/base/parameter_handler.h>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>

namespace UQDeepONet {
namespace {

using Direction = ParameterTable::Direction;

const std::string depends_entry = "Depends on";

/// Returns the value of "Depends on".
std::string exchange(dealii::ParameterHandler &prm, const std::string &section, Direction direction,
                     OperatorSettings &settings) {
  ParameterTable table(prm, direction);
  std::string paths = "all";
  table.section(section, [&] {
    table.entry(depends_entry, paths,
                "Your entries and subsections that decide the solver's answers, as paths from the "
                "top of this file, separated by commas. A change in one makes a new model. 'all' "
                "is every entry outside of surrogates' subsections.");
    table.choice("Solver is thread safe", settings.thread_safe, {"false", "true"},
                 "Whether several threads may be inside the solver at once.");
    list_settings(table, settings);
  });
  return paths;
}

/// All entries but those in the subsection of an operator.
Fingerprint own_entries(const Fingerprint &all) {
  Fingerprint own = all;
  for (const auto &entry : all.values)
    if (const std::string ending = "/Gate/Audit rate"; boost::ends_with(entry.first, ending))
      for (const auto &inside :
           all.only({entry.first.substr(0, entry.first.size() - ending.size())}).values)
        own.values.erase(inside.first);
  return own;
}

} // namespace

void OperatorSettings::declare_parameters(dealii::ParameterHandler &prm,
                                          const std::string &section) const {
  UQDEEPONET_REQUIRE(!section.empty(), "An operator's parameters need a subsection of their own.");
  OperatorSettings defaults = *this;
  exchange(prm, section, Direction::declare, defaults);
}

void OperatorSettings::parse_parameters(dealii::ParameterHandler &prm, const std::string &section) {
  const std::string paths = exchange(prm, section, Direction::parse, *this);
  const Fingerprint own = own_entries(values_of(prm).values);
  for (const std::string &path : dealii::Utilities::split_string_list(paths)) {
    const Fingerprint named = path == "all" ? own : own.only({path});
    UQDEEPONET_REQUIRE(path == "all" || !named.values.empty(),
                       "{}/{}: there is no entry or subsection '{}'.", section, depends_entry,
                       path);
    for (const auto &[name, value] : named.values)
      depends_on[name] = value;
  }
}

Problem OperatorSettings::problem() const {
  UQDEEPONET_REQUIRE(!output_directory.empty(), "Output directory is empty.");
  Problem made;
  made.settings = *this;
  dealii::ParameterHandler prm;
  ParameterTable table(prm, Direction::declare);
  list_settings(table, made.settings);
  HandlerValues found = values_of(prm);
  made.parameters = std::move(found.values);
  made.parameter_text = std::move(found.text);

  // A fingerprint has one "name = value" per line.
  const auto in_one_line = [](std::string words) {
    boost::replace_all(words, "\n", "\\n");
    return boost::replace_all_copy(words, " = ", "=");
  };
  for (const auto &[name, value] : depends_on)
    made.parameters.values["Solver/" + in_one_line(name)] = in_one_line(value);
  for (const auto &[name, value] : watched)
    made.parameters.values["Solver/" + in_one_line(name)] = exact_text(*value);
  return made;
}

} // namespace UQDeepONet
