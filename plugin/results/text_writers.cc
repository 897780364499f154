#include <uqdeeponet/plugin/files/markup.h>
#include <uqdeeponet/plugin/files/whole_file.h>
#include <uqdeeponet/plugin/parameters/parameter_table.h>
#include <uqdeeponet/plugin/results/results_file.h>
#include <uqdeeponet/surrogate/base/parallel.h>
#include <uqdeeponet/surrogate/base/require.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/endian/conversion.hpp>

#include <charconv>
#include <format>

namespace UQDeepONet {
namespace {

namespace fs = std::filesystem;

std::string field_name(const ResultsShape &shape, std::size_t field, std::size_t component) {
  return shape.fields[field] +
         (shape.components.size() > 1 ? "_" + shape.components[component] : "");
}

/// Makes the texts in parallel, a few at a time since each may be large, and appends them in order.
void append_texts(const PendingFile &file, std::size_t n_texts,
                  const std::function<void(std::size_t, std::string &)> &extend) {
  std::vector<std::string> texts(std::size_t{4} * n_threads());
  for (std::size_t first = 0; first < n_texts; first += texts.size()) {
    const std::size_t count = std::min(texts.size(), n_texts - first);
    parallel_for("result texts", count, [&](std::size_t i) {
      // Neighbours in `texts` share a cache line.
      std::string own = std::move(texts[i]);
      own.clear();
      extend(first + i, own);
      texts[i] = std::move(own);
    });
    for (std::size_t i = 0; i < count; ++i)
      file.append(texts[i]);
  }
}

/// One row for each query and point.
class CsvWriter : public ResultsWriter {
public:
  CsvWriter(const fs::path &path, const ResultsShape &shape) : shape(shape), file(path) {
    std::string header = "query";
    for (const Axis &axis : shape.points.axes)
      header += cell(axis.name);
    for (std::size_t f = 0; f < shape.fields.size(); ++f)
      for (std::size_t c = 0; c < shape.components.size(); ++c)
        header += cell(field_name(shape, f, c));
    for (const std::string &name : shape.flags)
      header += cell(name);
    file.append(header + "\n");

    const Matrix<double> coordinates = shape.points.coordinates();
    places.resize(coordinates.n_rows());
    for (std::size_t i = 0; i < coordinates.size(); ++i)
      places[i / coordinates.n_columns()] += "," + exact_text(coordinates.data()[i]);
  }

  void write(const ResultsBlock &block) override {
    const std::size_t n_queries = block.fields[0].n_rows;
    const std::size_t per_text = divide_up(8192, places.size());
    append_texts(file, divide_up(n_queries, per_text), [&](std::size_t t, std::string &rows) {
      for (std::size_t i = t * per_text; i < std::min((t + 1) * per_text, n_queries); ++i)
        add_query(block, i, rows);
    });
  }

  void commit() override { file.commit(); }

private:
  void add_query(const ResultsBlock &block, std::size_t i, std::string &rows) const {
    const std::string query = std::to_string(block.first + i);
    std::string flags;
    for (std::size_t f = 0; f < shape.flags.size(); ++f)
      flags += "," + exact_text(block.flags(f, i));
    flags += "\n";
    std::array<char, 32> number = {','};
    for (std::size_t k = 0; k < places.size(); ++k) {
      rows.append(query).append(places[k]);
      for (const MatrixView<const double> field : block.fields)
        for (std::size_t c = 0; c < shape.components.size(); ++c) {
          const double value = field(i, c * places.size() + k);
          rows.append(number.data(),
                      std::to_chars(&number[1], &number.back(), value).ptr - number.data());
        }
      rows.append(flags);
    }
  }

  /// A spreadsheet would take some first characters for the start of a formula.
  static std::string cell(const std::string &name) {
    const std::string inert = (name.find_first_of("=+-@\t\r") == 0 ? "'" : "") + name;
    return inert.find_first_of(",\"\n\r;\t") == std::string::npos
               ? "," + inert
               : ",\"" + boost::replace_all_copy(inert, "\"", "\"\"") + "\"";
  }

  const ResultsShape &shape;
  PendingFile file;
  std::vector<std::string> places;
};

/// One mesh, with arrays such as value_0 and std_0 for each query.
class VtuWriter : public ResultsWriter {
public:
  VtuWriter(const fs::path &path, const ResultsShape &shape)
      : shape(shape), file(path), flags(shape.flags.size()) {
    const Points &points = shape.points;
    UQDEEPONET_REQUIRE(points.dimension() <= 3, "A VTU file cannot hold {} axes.",
                       points.dimension());
    Matrix<double> coordinates(points.size(), 3);
    assign(coordinates.view(), points.coordinates().view());

    // Each cell is its first corner and these steps from it: a vertex, a line, a pixel or a voxel.
    std::vector<std::size_t> steps = {0};
    std::vector<std::size_t> corners = {0};
    const std::vector<std::size_t> sizes = points.shape();
    for (std::size_t d = 0, stride = points.size(); d < sizes.size(); ++d) {
      stride /= sizes[d];
      const bool spans = !points.scattered && sizes[d] > 1;
      for (std::size_t s = 0, n = spans ? steps.size() : 0; s < n; ++s)
        steps.push_back(steps[s] + stride);
      for (std::size_t i = 1, n = corners.size(); i < sizes[d] - (spans ? 1 : 0); ++i)
        for (std::size_t c = 0; c < n; ++c)
          corners.push_back(corners[c] + i * stride);
    }
    // Quadrilaterals and hexahedra list each face's corners in a circle.
    for (std::size_t s = 2; s < steps.size(); s += 4)
      std::swap(steps[s], steps[s + 1]);
    std::vector<std::uint64_t> connectivity;
    std::vector<std::uint64_t> offsets;
    for (const std::size_t corner : corners) {
      for (const std::size_t step : steps)
        connectivity.push_back(corner + step);
      offsets.push_back(connectivity.size());
    }
    const std::uint8_t type = steps.size() == 1   ? 1
                              : steps.size() == 2 ? 3
                              : steps.size() == 4 ? 9
                                                  : 12;

    const bool is_big = boost::endian::order::native == boost::endian::order::big;
    file.append(std::format(
        R"(<VTKFile type="UnstructuredGrid" version="1.0" header_type="UInt64" byte_order=")"
        "{}Endian\">\n<UnstructuredGrid>\n<Piece NumberOfPoints=\"{}\" "
        "NumberOfCells=\"{}\">\n<Points>\n{}</Points>\n<Cells>\n{}{}{}</Cells>\n<PointData>\n",
        is_big ? "Big" : "Little", points.size(), corners.size(),
        array<double>("points", coordinates, 3), array<std::uint64_t>("connectivity", connectivity),
        array<std::uint64_t>("offsets", offsets),
        array<std::uint8_t>("types", std::vector(corners.size(), type))));
  }

  void write(const ResultsBlock &block) override {
    const std::size_t n = shape.points.size();
    append_texts(file, block.fields[0].n_rows, [&](std::size_t i, std::string &arrays) {
      for (std::size_t f = 0; f < block.fields.size(); ++f)
        for (std::size_t c = 0; c < shape.components.size(); ++c)
          arrays += array(std::format("{}_{}", field_name(shape, f, c), block.first + i),
                          block.fields[f].row(i).subspan(c * n, n));
    });
    for (std::size_t f = 0; f < flags.size(); ++f)
      flags[f].insert(flags[f].end(), block.flags.row(f).begin(), block.flags.row(f).end());
  }

  void commit() override {
    file.append("</PointData>\n</Piece>\n<FieldData>\n");
    for (std::size_t f = 0; f < flags.size(); ++f)
      file.append(array<double>(shape.flags[f], flags[f]));
    file.append("</FieldData>\n</UnstructuredGrid>\n</VTKFile>\n");
    file.commit();
  }

private:
  template <class T>
  static std::string array(const std::string &name, Span<const T> values, std::size_t width = 1) {
    const std::uint64_t n_bytes = values.size() * sizeof(T);
    std::string bytes(reinterpret_cast<const char *>(&n_bytes), sizeof(n_bytes));
    bytes.append(reinterpret_cast<const char *>(values.data()), n_bytes);
    return std::format("<DataArray Name=\"{}\" type=\"{}{}{}\" NumberOfTuples=\"{}"
                       R"(" format="binary">)",
                       escaped(name),
                       std::is_same_v<T, double> ? "Float"
                       : sizeof(T) == 1          ? "UInt"
                                                 : "Int",
                       8 * sizeof(T),
                       width > 1 ? std::format("\" NumberOfComponents=\"{}", width) : "",
                       values.size() / width) +
           base64(bytes) + "</DataArray>\n";
  }

  const ResultsShape &shape;
  PendingFile file;
  std::vector<std::vector<double>> flags;
};

} // namespace

std::unique_ptr<ResultsWriter> write_csv(const fs::path &path, const ResultsShape &shape) {
  return std::make_unique<CsvWriter>(path, shape);
}

std::unique_ptr<ResultsWriter> write_vtu(const fs::path &path, const ResultsShape &shape) {
  return std::make_unique<VtuWriter>(path, shape);
}

} // namespace UQDeepONet
