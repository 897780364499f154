#include <uqdeeponet/plugin/files/whole_file.h>
#include <uqdeeponet/plugin/pipeline/summary_file.h>

#include <nlohmann/json.hpp>

namespace UQDeepONet {
namespace {

using Json = nlohmann::ordered_json;

/// These files are only for information, so one that is absent or spoilt counts as empty.
Json read_object(const std::filesystem::path &path) {
  const Json content =
      std::filesystem::exists(path) ? Json::parse(read_text(path), nullptr, false) : Json();
  return content.is_object() ? content : Json::object();
}

void write_object(const std::filesystem::path &path, const Json &content) {
  create_folder(path.parent_path());
  write_text(path, content.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

} // namespace

std::string counters_text(const GateCounters &counters) {
  Json reasons = Json::object();
  for (std::size_t reason = 0; reason < reason_names.size(); ++reason)
    reasons[reason_names[reason]] = counters.by_reason[reason];
  return Json{{"queries", counters.n_queries()},
              {"accepted", counters.n_accepted()},
              {"by_reason", reasons},
              {"audited", counters.n_audited},
              {"missed", counters.n_missed},
              {"retrainings", counters.n_retrainings},
              {"seconds_saved", counters.seconds_saved},
              {"notice", counters.notice}}
      .dump(-1, ' ', false, Json::error_handler_t::replace);
}

void store_counters(const std::filesystem::path &directory, const GateCounters &counters) {
  Json summary = read_object(directory / "summary.json");
  summary["counters"] = Json::parse(counters_text(counters));
  write_object(directory / "summary.json", summary);
}

void forget_test_results(const std::filesystem::path &directory) {
  for (const char *name : {"summary.json", "report.html"})
    std::filesystem::remove(directory / name);
}

void store_costs(const std::filesystem::path &directory, const Costs &costs) {
  write_object(directory / "costs.json", {{"seconds_per_solve", costs.seconds_per_solve},
                                          {"training_core_seconds", costs.training_core_seconds}});
}

Costs stored_costs(const std::filesystem::path &directory) {
  Json costs = read_object(directory / "costs.json");
  const auto number = [&](const char *name) {
    return costs[name].is_number() ? costs[name].get<double>() : 0;
  };
  return {number("seconds_per_solve"), number("training_core_seconds")};
}

} // namespace UQDeepONet
