#include <uqdeeponet/plugin/parameters/handler_tools.h>
#include <uqdeeponet/plugin/parameters/parameter_table.h>
#include <uqdeeponet/surrogate/base/error.h>

#include <deal.II/base/parameter_handler.h>

#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim_all.hpp>
#include <boost/scope_exit.hpp>

#include <sstream>

namespace UQDeepONet {

using dealii::ParameterHandler;
using dealii::Utilities::split_string_list;
using dealii::Utilities::trim;

void with_plain_errors(const std::string &context, const std::function<void()> &work) {
  try {
    work();
  } catch (const dealii::ExceptionBase &exception) {
    std::ostringstream message;
    exception.print_info(message);
    throw Error(context + boost::trim_fill_copy(message.str(), " "));
  }
}

void in_section(ParameterHandler &prm, const std::string &path, const std::function<void()> &work) {
  const std::vector<std::string> sections = split_string_list(path, '/');
  for (const std::string &section : sections)
    prm.enter_subsection(section);
  BOOST_SCOPE_EXIT_ALL(&) {
    for (std::size_t i = 0; i < sections.size(); ++i)
      prm.leave_subsection();
  };
  work();
}

HandlerValues values_of(const ParameterHandler &prm, const std::string &section,
                        const std::function<bool(const std::vector<std::string> &)> &keep) {
  // ParameterHandler lists its entries only by printing them.
  std::stringstream printed;
  prm.print_parameters(printed,
                       ParameterHandler::ShortPRM | ParameterHandler::KeepDeclarationOrder);
  const std::vector<std::string> top = split_string_list(section, '/');
  HandlerValues found;
  std::vector<std::string> whole_path;
  for (std::string line; std::getline(printed, line);) {
    const std::string statement = trim(line);
    const bool sets = boost::starts_with(statement, "set ");
    if (boost::starts_with(statement, "subsection "))
      whole_path.push_back(statement.substr(11));
    if (boost::starts_with(whole_path, top) && (sets || whole_path.size() > top.size())) {
      std::vector<std::string> path(whole_path.begin() + static_cast<long>(top.size()),
                                    whole_path.end());
      const bool kept = !keep || keep(path);
      found.text += kept ? line + "\n" : "";
      if (kept && sets) {
        const std::size_t equals = statement.find('=');
        const std::string value = trim(statement.substr(equals + 1));
        path.push_back(trim(statement.substr(4, equals - 4)));
        found.values.values[boost::join(path, "/")] =
            dealii::Patterns::Double().match(value)
                ? exact_text(dealii::Utilities::string_to_double(value))
                : value;
      }
    }
    if (statement == "end")
      whole_path.pop_back();
  }
  return found;
}

} // namespace UQDeepONet
