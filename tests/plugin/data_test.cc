#include <uqdeeponet/plugin/data/dataset.h>
#include <uqdeeponet/plugin/pipeline/console_progress.h>
#include <uqdeeponet/surrogate/base/index_range.h>
#include <uqdeeponet/tests/support/data_files.h>
#include <uqdeeponet/tests/support/problems.h>
#include <uqdeeponet/tests/support/program.h>

#include <algorithm>
#include <format>
#include <numeric>
#include <sstream>

namespace UQDeepONet {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

ArrayAxis counting_axis(const std::string &name, std::size_t size) {
  ArrayAxis axis{size, name, std::vector<double>(size)};
  std::iota(axis.coordinates.begin(), axis.coordinates.end(), 0);
  return axis;
}

std::vector<std::size_t> from_to(std::size_t first, std::size_t end) {
  return index_range(first, end - first);
}

/// Daily temperatures on 3 x 4 points, and on 2 x 3 other points pressures that follow from them.
class Data : public WithProgram {
protected:
  static constexpr std::size_t n_days = 900;

  Data() {
    const Matrix<double> weather = random_matrix<double>(n_days, 12, 1);
    for (std::size_t i = 0; i < weather.size(); ++i) {
      temperature.values.push_back(280 + weather.data()[i]);
      if (i % 2 == 0)
        pressure.values.push_back(1e5 + 100 * weather.data()[i] + 50 * weather.data()[i + 1]);
    }
    write_text("data.prm", "subsection Data files\nset Inputs = t*.nc\nset Outputs = p.nc\nend\n"
                           "subsection Surrogate\nset Iterations = 20\nset Width = 8\nend\n");
  }

  void write_both() const {
    NetcdfContent{temperature}.write("t.nc");
    NetcdfContent{pressure}.write("p.nc");
  }

  /// Leaves what it said in `printed`.
  Problem load(const std::vector<std::string> &overrides = {}) {
    std::ostringstream log;
    ConsoleProgress progress(log, false);
    Problem problem = with_data(read_problem("data.prm", overrides), progress);
    printed = log.str();
    return problem;
  }

  Array temperature{
      {counting_axis("time", n_days), counting_axis("lat", 3), counting_axis("lon", 4)}, {}, "air"};
  Array pressure{{counting_axis("time", n_days), counting_axis("lat", 2), counting_axis("lon", 3)},
                 {},
                 "pres"};
};

TEST_F(Data, FilesAsPeopleHaveThemGiveTheSamplesOfCleanOnesInTimeOrder) {
  write_both();
  const Problem clean = load();
  EXPECT_THAT(printed, HasSubstr("610 samples train, 200 calibrate and 90 test, in their order"));
  EXPECT_EQ((*clean.data)[0].samples.inputs(0, 5), temperature.values[5]);
  EXPECT_EQ((*clean.data)[2].samples.outputs(89, 5), pressure.values.back());

  // Yearly files with permuted and descending axes, a level, and days that the outputs lack.
  std::filesystem::remove("t.nc");
  temperature.axes[0] = counting_axis("time", n_days + 5);
  temperature.values.resize((n_days + 5) * 12, 280);
  for (const auto &[name, days] :
       {std::pair("t9.nc", from_to(0, 365)), {"t10.nc", from_to(365, n_days + 5)}}) {
    Array year = rearranged(temperature, {0, 2, 1}, {days, {}, {2, 1, 0}});
    year.axes.insert(year.axes.begin() + 1, {1, "level", {2}});
    NetcdfContent{year, NC_CLOBBER}.write(name);
  }
  std::vector<std::size_t> backwards = from_to(0, n_days);
  std::ranges::reverse(backwards);
  NetcdfContent in_hours{rearranged(pressure, {1, 2, 0}, {{}, {}, backwards})};
  in_hours.time_units = "hours since 1999-12-31";
  for (double &time : in_hours.array.axes[2].coordinates)
    time = 24 * (time + 1);
  in_hours.write("p.nc");

  const Problem messy = load();
  EXPECT_THAT(printed, HasSubstr("Leaving out 5 of 905 times"));
  for (std::size_t set = 0; set < 3; ++set) {
    EXPECT_EQ((*messy.data)[set].samples.inputs, (*clean.data)[set].samples.inputs);
    EXPECT_EQ((*messy.data)[set].samples.outputs, (*clean.data)[set].samples.outputs);
  }
}

TEST_F(Data, WithoutASolverEveryQueryIsAnsweredInTheFilesArrangementAndMarked) {
  for (std::size_t day = 0; day < n_days; ++day)
    pressure.values[6 * day + 1] = std::nan("");
  pressure.values[6 * 7] = std::nan("");
  pressure = rearranged(pressure, {0, 1, 2}, {{}, {1, 0}});
  write_both();
  ASSERT_TRUE(program("run data.prm")) << printed;
  EXPECT_THAT(printed, HasSubstr("Leaving out 1 of the 6 points"));
  EXPECT_THAT(printed, HasSubstr("Leaving out 1 of the 900 samples"));

  Array asked = rearranged(temperature, {0, 1, 2}, {from_to(n_days - 20, n_days)});
  asked.values[0] = 400;
  NetcdfContent{asked}.write("asked.nc");
  for (const char *output : {"r.nc", "r.npz", "r.npy", "r.csv", "r.vtu"})
    ASSERT_TRUE(program(std::format("query data.prm --input asked.nc --output {}", output)))
        << printed;
  EXPECT_THAT(printed, HasSubstr("not trusted"));

  const Array value = read_array("r.nc:value");
  ASSERT_THAT(value.shape(), ElementsAre(20, 2, 3));
  EXPECT_THAT(value.axes[1].coordinates, ElementsAre(1, 0));
  const std::vector<double> truth(pressure.values.end() - 6, pressure.values.end());
  const std::vector<double> last(value.values.end() - 6, value.values.end());
  EXPECT_THAT(last, testing::Pointwise(testing::NanSensitiveDoubleNear(0.1), truth));
  EXPECT_TRUE(std::isfinite(value.values[0]));
  const std::vector<double> trusted = read_array("r.npz:trusted").values;
  EXPECT_EQ(trusted[0], 0);
  EXPECT_GT(std::accumulate(trusted.begin(), trusted.end(), 0.), 15);
  for (const char *same : {"r.npz:value", "r.npy", "r.csv:value"})
    EXPECT_THAT(read_array(same).values,
                testing::Pointwise(testing::NanSensitiveDoubleEq(), value.values));
  EXPECT_THAT(bytes_of("r.vtu"), HasSubstr("NumberOfPoints=\"6\" NumberOfCells=\"2\""));
  EXPECT_THAT(bytes_of("r.vtu"), HasSubstr("Name=\"band_19\""));

  expect_failure("query data.prm --input asked.nc --output p.nc", "would overwrite");
  expect_failure("query data.prm --input asked.nc --output r.xls", "must end in");
  expect_failure("solve data.prm --input asked.nc --output r.nc", "no solver");
}

TEST_F(Data, AboutTheMeanAToleranceSeesNoiseThatALargeConstantHides) {
  for (std::size_t i = 0; i < pressure.values.size(); ++i)
    pressure.values[i] += 20 * RandomKey(2, Stream::inputs)[i].normal();
  write_both();
  ASSERT_TRUE(program("run data.prm")) << printed;
  EXPECT_GT(summary()["gate"]["accepted"], 0.8);
  EXPECT_THAT(printed, HasSubstr("Errors relative to = departure"));
  ASSERT_TRUE(program("run data.prm --set 'Gate/Errors relative to=departure'")) << printed;
  EXPECT_EQ(summary()["gate"]["accepted"], 0);
  const nlohmann::json test = summary()["test"];
  EXPECT_NEAR(test["mean_error"].get<double>(), 20 / std::hypot(100, 50), 0.04);
  EXPECT_NEAR(test["mean_error_about_zero"].get<double>(), 2e-4, 4e-5);
  EXPECT_NEAR(test["rms_error"].get<double>(), 20, 3);
}

TEST_F(Data, DeepXdesUnalignedRowsAreGroupedByTheirInput) {
  const Matrix<double> functions = random_matrix<double>(30, 5, 1);
  Matrix<double> branch(0, 5);
  const Matrix<double> trunk = random_matrix<double>(120, 2, 2);
  Matrix<double> y(120, 1);
  for (std::size_t row = 0; row < 120; ++row) {
    branch.append_row(functions.row(row % 30));
    y(row, 0) = branch(row, 0) + trunk(row, 1);
  }
  write_npy("branch.npy", branch);
  write_npy("trunk.npy", trunk);
  write_npy("y.npy", y);
  const Problem problem =
      load({"Data files/Inputs=branch.npy", "Data files/Outputs=y.npy",
            "Data files/Points=trunk.npy", "Data files/Order=file", "Samples/Test=2"});
  const Samples &test = (*problem.data)[2].samples;
  ASSERT_EQ(test.outputs.size(), 8);
  EXPECT_EQ(test.inputs(1, 3), functions(29, 3));
  for (std::size_t i = 0; i < 8; ++i)
    EXPECT_EQ(test.outputs.data()[i], test.inputs(i / 4, 0) + test.points.data()[2 * i + 1]);
}

TEST_F(Data, TheSampleAxisIsFoundOrAskedFor) {
  const auto load_shapes = [&](std::size_t u_rows, std::size_t u_columns, std::size_t s_rows,
                               std::size_t s_columns) {
    write_npy("u.npy", random_matrix<double>(u_rows, u_columns, 1));
    write_npy("s.npy", random_matrix<double>(s_rows, s_columns, 2));
    return load({"Data files/Inputs=u.npy", "Data files/Outputs=s.npy"}).layout;
  };
  EXPECT_EQ(load_shapes(7, 40, 9, 40).n_inputs(), 7);
  EXPECT_EQ(load_shapes(40, 40, 40, 40).n_outputs(), 40);
  EXPECT_ERROR(load_shapes(40, 30, 30, 40), "Set 'Sample axis'");
  EXPECT_ERROR(load_shapes(40, 7, 41, 9), "s.npy has shape (41, 9)");
  EXPECT_ERROR(load_shapes(2, 7, 2, 9), "too few");
}

TEST_F(Data, TheReportStandsAloneKeepsNamesAsTextAndSurvivesWithoutGnuplot) {
  pressure.name = "p<script>alert(1)";
  pressure.axes[2].name = "x`touch touched`'\"";
  write_both();
  ASSERT_TRUE(program("run data.prm --set 'Output directory=<b>'")) << printed;
  const std::string page = bytes_of("<b>/report.html");
  EXPECT_LT(page.find("The surrogate answers"), page.find("<img"));
  for (const char *part : {"Loss", "Error against score", "Acceptance against tolerance",
                           "Coverage", "Error by output scale", "A typical case", "The worst case",
                           "p&#60;script&#62;", "src=\"data:image/png;base64,iVBOR"})
    EXPECT_THAT(page, HasSubstr(part));
  for (const char *part : {"<script", "<b>", "http:", "https:"})
    EXPECT_EQ(page.find(part), std::string::npos) << part;
  EXPECT_FALSE(std::filesystem::exists("touched"));

  // Open MPI needs the rest of the path.
  ASSERT_EQ(shell("mkdir tools && ln -s /usr/bin/* tools && rm tools/gnuplot && "
                  "PATH=$PWD/tools \"$program\" run data.prm"),
            0)
      << printed;
  EXPECT_THAT(printed, HasSubstr("gnuplot was not found"));
  EXPECT_THAT(bytes_of("output/report.html"), HasSubstr("The surrogate answers"));
}

TEST_F(Data, TheClimateExampleRunsOnGlobalFields) {
  SKIP_WITHOUT_PUBLIC_DATA();
  ASSERT_TRUE(program(
      std::format("{} --set 'Data files/Inputs={}climate/global_t2m_rank20.nc' --set 'Data "
                  "files/Outputs={}climate/global_slp_rank20.nc' --set Samples/Training=200 --set "
                  "Samples/Test=50 --set Samples/Calibration=50 --set 'Surrogate/Ensemble size=2' "
                  "--set Surrogate/Width=16 --set Surrogate/Iterations=20",
                  "run '" SOURCE_DIRECTORY "/examples/climate.prm' --set 'Output directory=output'",
                  public_data, public_data)))
      << printed;
  ASSERT_TRUE(program("inspect output/model.nc"));
  EXPECT_THAT(printed, HasSubstr("shape (72, 72)"));
  EXPECT_THAT(printed, HasSubstr("Trunk: layers (22, 16"));
}

} // namespace
} // namespace UQDeepONet
