#include <uqdeeponet/plugin/files/model_file.h>
#include <uqdeeponet/plugin/files/netcdf_file.h>
#include <uqdeeponet/tests/support/data_files.h>
#include <uqdeeponet/tests/support/problems.h>
#include <uqdeeponet/tests/support/program.h>

#include <format>

namespace UQDeepONet {
namespace {

class Version1 : public WithProgram {
protected:
  Version1() {
    std::filesystem::copy(SOURCE_DIRECTORY "/tests/fixtures/version-1", ".",
                          std::filesystem::copy_options::recursive);
  }
};

TEST_F(Version1, ModelsOfBothRecipesAnswerAsTheyDid) {
  for (const std::string recipe : {"default", "paper"}) {
    ASSERT_TRUE(program(std::format(
        "query case.prm --input inputs.npy --output r.npz --set 'Output directory={}'", recipe)))
        << printed;
    for (const char *name : {"value", "std", "band", "score", "reason"})
      EXPECT_LT(relative_error(read_array(std::format("r.npz:{}", name)).values,
                               read_array(std::format("{}/answers.npz:{}", recipe, name)).values),
                1e-4)
          << recipe << " " << name;
    const StoredModel stored = read_model(recipe + "/model.nc");
    EXPECT_EQ(stored.gate(stored.promise).threshold,
              NetcdfFile(recipe + "/model.nc").get_number("threshold"));
  }
}

TEST_F(Version1, SamplesAreNotSolvedAgainNorTheModelTrained) {
  ASSERT_TRUE(program("run case.prm --set 'Output directory=default'")) << printed;
  EXPECT_EQ(summary("default")["samples"]["solved"], 0);
  EXPECT_EQ(summary("default")["model_reused"], true);
}

TEST_F(Version1, EveryTruncationAndFlippedByteOfAModelIsRefused) {
  const std::string whole = bytes_of("paper/model.nc");
  std::fstream file("paper/model.nc", std::ios::in | std::ios::out | std::ios::binary);
  for (auto at = static_cast<std::streamoff>(whole.size()); at-- > 0;) {
    file.seekp(at).put(static_cast<char>(~whole[at])).flush();
    ASSERT_THROW(read_model("paper/model.nc"), Error) << "byte " << at;
    file.seekp(at).put(whole[at]).flush();
  }
  ASSERT_NO_THROW(read_model("paper/model.nc"));
  for (std::size_t size = whole.size(); size-- > 0;) {
    std::filesystem::resize_file("paper/model.nc", size);
    ASSERT_THROW(read_model("paper/model.nc"), Error) << "size " << size;
  }
}

} // namespace
} // namespace UQDeepONet
