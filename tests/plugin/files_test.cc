#include <uqdeeponet/plugin/files/model_file.h>
#include <uqdeeponet/plugin/files/netcdf_file.h>

#include <uqdeeponet/plugin/samples/sample_store.h>
#include <uqdeeponet/tests/support/in_folder.h>
#include <uqdeeponet/tests/support/small_burgers.h>

namespace UQDeepONet {
namespace {

using Files = InFolder;
using testing::ElementsAre;

TEST_F(Files, ModelsOfEveryKindComeBackBitForBit) {
  const SmallBurgers problem;
  for (const Recipe recipe : {Recipe::standard, Recipe::paper}) {
    SurrogateSettings settings = SmallBurgers::settings(30);
    settings.recipe = recipe;
    const StoredModel stored{train_quietly(problem.training, problem.layout, settings),
                             {{{"Solver/Name", "a = b"}, {"Empty", ""}}},
                             {{{{0.1, {{0.2}}}, 0.3}, {{}, 0.4}}, 0.25},
                             {0.5, 0.6, 0.7}};
    write_model("model.nc", stored);
    const StoredModel loaded = read_model("model.nc");
    const AllAnswers before(CompiledModel(stored.model), problem.test.inputs);
    const AllAnswers after(CompiledModel(loaded.model), problem.test.inputs);
    EXPECT_EQ(after.means, before.means);
    EXPECT_EQ(after.deviations, before.deviations);
    EXPECT_EQ(after.assessments[0].guards, before.assessments[0].guards);
    EXPECT_EQ(loaded.made_with.values, stored.made_with.values);
    ASSERT_EQ(loaded.calibration.outcomes.size(), 2);
    EXPECT_EQ(loaded.calibration.outcomes[0].assessment.guards[0], 0.2);
    EXPECT_EQ(loaded.calibration.outcomes[1].error, 0.4);
    write_model("again.nc", loaded);
    EXPECT_TRUE(bytes_of("again.nc") == bytes_of("model.nc"));
  }
}

TEST_F(Files, ALaterFormatIsRefusedByName) {
  PendingFile pending("model.nc");
  NetcdfFile file(pending);
  file.set_format("a UQDeepONet model", 2);
  file.close();
  pending.seal();
  pending.commit();
  EXPECT_ERROR(read_model("model.nc"), "format version 2");
}

TEST_F(Files, AnUnfinishedWriteLeavesTheOldFileAndNothingElse) {
  write_text("a.txt", "old");
  PendingFile("a.txt").append("new");
  EXPECT_EQ(bytes_of("a.txt"), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator("."), {}), 1);
  EXPECT_ERROR(write_text("absent/a.txt", ""), "Cannot write absent/a.txt");
}

TEST_F(Files, SamplesAccumulateAndStayWithTheirProblem) {
  const auto store_for = [](const std::string &viscosity, const std::string &set) {
    return SampleStore(".", {{{"Viscosity", viscosity}}}, set,
                       {{{"u", {}}}, {{uniform_axis("x", 2)}}});
  };
  const auto contents = [&](const std::string &viscosity, const std::string &set) {
    std::vector<double> seen;
    store_for(viscosity, set).read([&](const SampleStore::Sample &sample) {
      seen.insert(seen.end(),
                  {static_cast<double>(sample.index), sample.input[0], sample.output[1]});
    });
    return seen;
  };
  // Two writers take turns.
  std::vector stores = {store_for("1", "training"), store_for("1", "training")};
  for (const std::size_t index : {7, 2, 3}) {
    const auto value = static_cast<double>(index);
    stores[index % 2].add({index, std::vector{value / 2}, std::vector{0., -value}, {}});
    stores[index % 2].flush();
  }
  EXPECT_THAT(contents("1", "training"), ElementsAre(7, 3.5, -7, 2, 1, -2, 3, 1.5, -3));
  EXPECT_THAT(contents("2", "training"), testing::IsEmpty());
  EXPECT_THAT(contents("1", "test"), testing::IsEmpty());
}

TEST_F(Files, AFolderHasOneUserAtATime) {
  {
    const DirectoryLock first("a/b");
    EXPECT_ERROR(const DirectoryLock second("a/b"), "Another run");
  }
  EXPECT_NO_THROW(const DirectoryLock later("a/b"));
}

} // namespace
} // namespace UQDeepONet
