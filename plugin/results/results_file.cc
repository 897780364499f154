#include <uqdeeponet/plugin/results/results_file.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace UQDeepONet {
namespace {

std::string extension_of(const std::filesystem::path &path) {
  return boost::to_lower_copy(path.extension().string());
}

} // namespace

ResultsShape::ResultsShape(const Layout &layout, std::size_t n_queries, bool with_answers)
    : points(layout.output_points.file_grid()), components(layout.components),
      n_queries(n_queries) {
  if (with_answers) {
    fields = {"value", "std", "band"};
    flags = {"score", "used_surrogate", "reason", "trusted"};
  }
  // An axis becomes a variable beside these, so its name must be free and plain.
  std::set<std::string> taken = {"value",  "std",     "band",  "score",     "used_surrogate",
                                 "reason", "trusted", "query", "component", "point"};
  for (Axis &axis : points.axes) {
    std::ranges::replace(axis.name, '/', '_');
    while (axis.name.empty() || !taken.insert(axis.name).second)
      axis.name += "_";
  }
}

std::vector<std::size_t> ResultsShape::shape() const {
  std::vector<std::size_t> sizes = points.shape();
  if (components.size() > 1)
    sizes.insert(sizes.begin(), components.size());
  sizes.insert(sizes.begin(), n_queries);
  return sizes;
}

ResultsFile::ResultsFile(const std::filesystem::path &path, const Layout &layout,
                         std::size_t n_queries, bool with_answers)
    : points(layout.output_points),
      shape(layout, n_queries, with_answers && extension_of(path) != ".npy") {
  const std::map<std::string, decltype(&write_netcdf)> formats = {
      {".nc", write_netcdf}, {".nc4", write_netcdf}, {".h5", write_netcdf}, {".npy", write_npy},
      {".npz", write_npz},   {".csv", write_csv},    {".vtu", write_vtu}};
  const auto format = formats.find(extension_of(path));
  UQDEEPONET_REQUIRE(
      format != formats.end(),
      "The name of {} must end in .nc, .npy, .npz, .csv or .vtu, to choose a format.",
      path.string());
  writer = format->second(path, shape);
}

void ResultsFile::write(std::size_t first, const Matrix<double> &values,
                        const Matrix<double> &deviations, const Matrix<double> &bands,
                        const std::vector<Answer> &answers) {
  ResultsBlock block{
      first, {values, deviations, bands}, Matrix<double>(shape.flags.size(), answers.size())};
  block.fields.resize(shape.fields.size());
  for (std::size_t i = 0; i < answers.size() && !shape.flags.empty(); ++i) {
    block.flags(0, i) = answers[i].score;
    block.flags(1, i) = answers[i].used_surrogate ? 1 : 0;
    block.flags(2, i) = static_cast<double>(answers[i].reason);
    block.flags(3, i) = answers[i].trusted() ? 1 : 0;
  }

  const std::size_t n = points.size();
  const std::size_t n_in_file = shape.points.size();
  std::vector<Matrix<double>> rearranged(points.places.empty() ? 0 : block.fields.size());
  for (std::size_t f = 0; f < rearranged.size(); ++f) {
    rearranged[f] = Matrix<double>(answers.size(), shape.components.size() * n_in_file);
    double *to = rearranged[f].data();
    std::fill_n(to, rearranged[f].size(), std::numeric_limits<double>::quiet_NaN());
    for (std::size_t part = 0; part < answers.size() * shape.components.size(); ++part)
      for (std::size_t k = 0; k < n; ++k)
        to[part * n_in_file + points.places[k]] = block.fields[f].data[part * n + k];
    block.fields[f] = rearranged[f];
  }
  writer->write(block);
}

} // namespace UQDeepONet
