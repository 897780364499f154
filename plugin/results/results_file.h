#pragma once

#include <uqdeeponet/plugin/operator/answer.h>
#include <uqdeeponet/surrogate/base/layout.h>

#include <filesystem>
#include <memory>

namespace UQDeepONet {

/// What a file of results holds.
struct ResultsShape {
  ResultsShape(const Layout &layout, std::size_t n_queries, bool with_answers);

  /// Arranged as in the files that the model learnt from.
  Points points;
  std::vector<std::string> components;
  std::size_t n_queries;
  /// The names of the arrays with a value at each point, and of those with one for each query.
  std::vector<std::string> fields = {"value"};
  std::vector<std::string> flags;

  /// Of each field.
  std::vector<std::size_t> shape() const;
};

/// Some queries' results, in the order of the shape's names.
struct ResultsBlock {
  std::size_t first = 0;
  /// Queries x values.
  std::vector<MatrixView<const double>> fields;
  /// Flags x queries.
  Matrix<double> flags;
};

/// One format. Nothing is at the path before commit().
class ResultsWriter {
public:
  virtual ~ResultsWriter() = default;
  virtual void write(const ResultsBlock &block) = 0;
  virtual void commit() = 0;
};

std::unique_ptr<ResultsWriter> write_netcdf(const std::filesystem::path &path,
                                            const ResultsShape &shape);
std::unique_ptr<ResultsWriter> write_npy(const std::filesystem::path &path,
                                         const ResultsShape &shape);
std::unique_ptr<ResultsWriter> write_npz(const std::filesystem::path &path,
                                         const ResultsShape &shape);
std::unique_ptr<ResultsWriter> write_csv(const std::filesystem::path &path,
                                         const ResultsShape &shape);
std::unique_ptr<ResultsWriter> write_vtu(const std::filesystem::path &path,
                                         const ResultsShape &shape);

/// The output of `solve` and `query`, in the format that its extension names, written a block of
/// queries at a time.
class ResultsFile {
public:
  /// Without `with_answers` the file has the values alone.
  ResultsFile(const std::filesystem::path &path, const Layout &layout, std::size_t n_queries,
              bool with_answers);

  bool holds_deviations() const { return shape.fields.size() > 1; }

  void write(std::size_t first, const Matrix<double> &values, const Matrix<double> &deviations,
             const Matrix<double> &bands, const std::vector<Answer> &answers);
  void commit() { writer->commit(); }

private:
  Points points;
  ResultsShape shape;
  std::unique_ptr<ResultsWriter> writer;
};

} // namespace UQDeepONet
