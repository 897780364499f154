#include <uqdeeponet/plugin/data/cf_time.h>
#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/base/random.h>
#include <uqdeeponet/tests/support/checks.h>
#include <uqdeeponet/tests/support/data_files.h>
#include <uqdeeponet/tests/support/in_folder.h>

#include <hdf5.h>
#include <matio.h>
#include <zip.h>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size);

namespace UQDeepONet {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::IsNan;

class Formats : public InFolder {
protected:
  static void expect_one_to_six(const std::string &source) {
    const Array array = read_array(source);
    EXPECT_THAT(array.shape(), ElementsAre(2, 3)) << source;
    EXPECT_THAT(array.values, ElementsAre(1, 2, 3, 4, 5, 6)) << source;
  }

  static void write_zip(const std::string &name, const std::vector<std::string> &members) {
    zip_t *archive = zip_open(name.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
    for (const std::string &member : members)
      zip_file_add(archive, member.c_str(), zip_source_file(archive, member.c_str(), 0, -1), 0);
    ASSERT_EQ(zip_close(archive), 0);
  }

  static void write_matlab(const std::string &name, mat_ft version, matio_compression compression) {
    std::array<std::size_t, 2> shape = {{2, 3}};
    std::array<std::int16_t, 6> by_columns = {{1, 4, 2, 5, 3, 6}};
    mat_t *file = Mat_CreateVer(name.c_str(), nullptr, version);
    matvar_t *variable =
        Mat_VarCreate("u", MAT_C_INT16, MAT_T_INT16, 2, shape.data(), by_columns.data(), 0);
    EXPECT_EQ(Mat_VarWrite(file, variable, compression), 0);
    Mat_VarFree(variable);
    Mat_Close(file);
  }

  static void cut_short(const std::string &name, std::size_t n_bytes) {
    std::filesystem::resize_file(name, std::filesystem::file_size(name) - n_bytes);
  }
};

TEST_F(Formats, NumPyArraysOfAnyTypeAndOrder) {
  write_npy("a.npy", "|u1", false, "(2, 3)", "\1\2\3\4\5\6");
  write_npy("b.npy", ">i2", true, "(2, 3)", "\0\1\0\4\0\2\0\5\0\3\0\6"s);
  write_npy("c.npy", "<f2", false, "(2L, 3L)", "\0\x3c\0\x40\0\x42\0\x44\0\x45\0\x46"s);
  write_zip("all.npz", {"a.npy", "b.npy"});
  for (const char *source : {"a.npy", "b.npy", "c.npy", "all.npz:b"})
    expect_one_to_six(source);
  write_npy("d.npy", "|b1", false, "(2,)", "\1\0"s);
  EXPECT_THAT(read_array("d.npy").values, ElementsAre(1, 0));

  EXPECT_ERROR(read_array("all.npz"),
               "Name one in 'Inputs', as FILE:VARIABLE. It holds:\n  a (2, 3)\n  b (2, 3)");
  EXPECT_ERROR(read_array("all.npz:x"), "no variable 'x'");
  cut_short("all.npz", 30);
  EXPECT_ERROR(read_array("all.npz:a"), "cut short");
}

TEST_F(Formats, PicklesAndFalseSizesAreRefused) {
  write_npy("it's.npy", "|O", false, "(2,)", "cos\nsystem\n");
  EXPECT_ERROR(read_array("it's.npy"), "for part in np.load('it\\'s.npy', allow_pickle=True)]");
  write_npy("a.npy", "<f8", false, "(1000000000, 1000000000)", "12345678");
  EXPECT_ERROR(read_array("a.npy"), "has 8 bytes of data");
  write_npy("a.npy", "<c16", false, "(1,)", "0123456789abcdef");
  EXPECT_ERROR(read_array("a.npy"), "not plain real numbers");
}

TEST_F(Formats, MatlabOfBothVersions) {
  for (const mat_ft version : {MAT_FT_MAT5, MAT_FT_MAT73})
    for (const matio_compression compression : {MAT_COMPRESSION_NONE, MAT_COMPRESSION_ZLIB}) {
      write_matlab("a.mat", version, compression);
      expect_one_to_six("a.mat");
      cut_short("a.mat", 9);
      EXPECT_THROW(read_array("a.mat:u"), Error) << version << " " << compression;
    }
}

TEST_F(Formats, NetcdfIsUnpackedAndMasked) {
  for (const int format : {NC_CLOBBER, NC_64BIT_OFFSET, NC_NETCDF4}) {
    NetcdfContent{{{{5, "x", {0, 1, 2, 3, 4}}}, {-4, 10, 77, 101, 88}, "t"},
                  format,
                  NC_SHORT,
                  {{"scale_factor", {0.5}},
                   {"add_offset", {270}},
                   {"_FillValue", {77}},
                   {"missing_value", {88}},
                   {"valid_range", {-100, 100}}}}
        .write("a.nc");
    EXPECT_THAT(read_array("a.nc").values, ElementsAre(268, 275, IsNan(), IsNan(), IsNan()));
    cut_short("a.nc", 6);
    EXPECT_ERROR(read_array("a.nc"), "cut short");
  }
}

TEST_F(Formats, PlainHdf5WithGroupsBigEndianNumbersAndBools) {
  const hid_t file = H5Fcreate("a.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t space = H5Screate_simple(2, std::array<hsize_t, 2>{{2, 3}}.data(), nullptr);
  const hid_t group = H5Gcreate2(file, "run", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t truth = H5Tenum_create(H5T_NATIVE_INT8);
  const std::array<std::int8_t, 8> bytes = {{0, 1, 2, 3, 4, 5, 6}};
  H5Tenum_insert(truth, "FALSE", bytes.data());
  H5Tenum_insert(truth, "TRUE", &bytes[1]);
  const hid_t numbers =
      H5Dcreate2(group, "u", H5T_IEEE_F32BE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t mask = H5Dcreate2(group, "mask", truth, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  H5Dwrite(numbers, H5T_NATIVE_INT8, H5S_ALL, H5S_ALL, H5P_DEFAULT, &bytes[1]);
  H5Dwrite(mask, truth, H5S_ALL, H5S_ALL, H5P_DEFAULT, "\1\0\0\1\1\0");
  for (const hid_t id : {mask, numbers, truth, group, space, file})
    H5Idec_ref(id);
  expect_one_to_six("a.h5:/run/u");
  EXPECT_THAT(read_array("a.h5:run/mask").values, ElementsAre(1, 0, 0, 1, 1, 0));
  EXPECT_ERROR(read_array("a.h5"), "run/mask (2, 3)");
}

TEST_F(Formats, TimesOfAnyUnitAndOriginMeet) {
  const auto seconds = [](double time, const char *units, const char *calendar = "") {
    ArrayAxis axis{1, "time", {time}};
    apply_time_units(units, calendar, axis);
    return axis.coordinates[0];
  };
  const double midnight = seconds(0, "days since 1948-01-01");
  EXPECT_EQ(seconds(1297320, "hours since 1800-1-1 00:00:0.0"), midnight);
  EXPECT_EQ(seconds(17067072, "hours since 1-1-1 00:00:0.0"), midnight);
  EXPECT_EQ(seconds(60, "Minutes since 1948-01-01T01:00:00+02:00"), midnight);
  EXPECT_EQ(seconds(59, "days since 2000-01-01", "noleap"),
            seconds(0, "days since 2000-03-01", "365_day"));
}

TEST_F(Formats, TablesAsPeopleSaveThem) {
  for (const std::string &content : std::vector<std::string>{
           "1,2,3\n4,5,6", "1 2   3\n\t4\t5 6\n", "1\t2\t3\r\n4\t5\t6\r\n\r\n",
           "\uFEFFa;b;c\r\n1,0;2,0;3\r\n;;\r\n4;5;0,6E1\r\n",
           "Run of 2 May, plate 7\n\n# comment\nu0,u1,u2\n\"1\",\"2\",\"3\"\n\n4,5,6\n",
           ",0,1,2\n0,1,2,3\n1,4,5,6\n", "name|a|b|c\nfirst|1|2|3\nsecond|4|5|+6\n",
           "0,1,2\n1.0,2.0,3.0\n4.0,5.0,6.0\n", "u2,note,u0,u1\n3,checked,1,2\n6,,4,5\n",
           "day;a;b;c\n2020-01-01;1;2;3\n2020-01-02;4;5;6\n", "1.0D+00,2,3,\n4,5,6,\n",
           "\377\3761\0,\0002\0,\0003\0\n\0004\0,\0005\0,\0006\0"s}) {
    write_text("a.csv", content);
    SCOPED_TRACE(content);
    expect_one_to_six("a.csv");
  }
  write_text("a.csv", "k,u0,u1,u2,s\n9,1,2,3,NA\n9,4,5,6,7\n");
  expect_one_to_six("a.csv:u0..u2");
  EXPECT_THAT(read_array("a.csv:s").values, ElementsAre(IsNan(), 7));
  EXPECT_ERROR(read_array("a.csv:v"), "Its columns are: k, u0, u1, u2, s");
  write_text("a.csv", "1,2.5\n#DIV/0!,3\n");
  EXPECT_THAT(read_array("a.csv").values, ElementsAre(1, 2.5, IsNan(), 3));
}

TEST_F(Formats, ATableThatIsAmbiguousOrBrokenNamesTheLine) {
  for (const auto &mistake : std::vector<std::pair<std::string, std::string>>{
           {"1,5\n2,25\n", "Set 'Decimal mark'"},
           {"1,2,3\n4,5\n6,7,8\n", "line 2 has 2 cells"},
           {"1,2,3\n4,5,6\n7,8,nine\n1,2,3\n", "line 3: 'nine'"},
           {"0,1,2\n4,5,6\n", "may be a header or a sample"},
           {"1;2;3 kg\n4;5;6 kg\n", "line 1: '3 kg'"},
           {"1,2\n3,4\n5,6\nx,8\n", "line 4: 'x'"},
           {"just words\n", "no table of numbers"},
           {"", "holds no numbers"}}) {
    write_text("a.csv", mistake.first);
    EXPECT_ERROR(read_array("a.csv"), mistake.second);
  }
  write_text("a.csv", "1,5\n2,25\n");
  DataFiles settings;
  settings.decimal_mark = DecimalMark::comma;
  EXPECT_THAT(read_array("a.csv", settings).values, ElementsAre(1.5, 2.25));
}

TEST_F(Formats, MutatedBytesGiveAnArrayOrAnError) {
  write_npy("a.npy", ">i2", true, "(2, 2)", "12345678");
  for (const std::string &seed :
       {bytes_of("a.npy"), "Title\n,a,\"b c\"\n0,1.5,NA\n1,-2e3,4\n"s, "x;y\n1,5;2\n3;4,25\n"s,
        "hours since 1800-1-1 00:00:0.0 +01:30"s})
    for (std::size_t round = 0; round < 1500; ++round) {
      std::string bytes = seed;
      for (std::size_t change = 0; change <= round % 4; ++change) {
        const RandomKey key = RandomKey(1, Stream::inputs)[round][change];
        bytes.replace(key[0].below(to_int(bytes.size())), key[1].below(3), key[2].below(3),
                      seed[key[3].below(to_int(seed.size()))]);
      }
      EXPECT_NO_THROW(LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t *>(bytes.data()),
                                             bytes.size()))
          << bytes;
    }
}

TEST_F(Formats, PublicFilesAgreeAcrossTheirLayouts) {
  SKIP_WITHOUT_PUBLIC_DATA();
  const Array packed = read_array(public_data + "formats/air.2m.gauss.1960.v2003.nc");
  const Array floats = read_array(public_data + "formats/air.2m.gauss.1960.v2014.nc");
  EXPECT_EQ(packed.axes[0].coordinates, floats.axes[0].coordinates);
  ASSERT_EQ(packed.values.size(), floats.values.size());
  EXPECT_LT(distance(packed.values, floats.values), 1e-4 * norm(floats.values));
  EXPECT_THAT(read_array(public_data + "climate/ERA_Interim_2017?.nc:t2m").shape(),
              ElementsAre(3, 241, 480));
  EXPECT_THAT(read_array(public_data + "solvers/burgers_shock.mat:usol").shape(),
              ElementsAre(256, 100));
  EXPECT_ERROR(read_array(public_data + "operators/antiderivative_aligned_train.npz:X"), "pickled");
}

} // namespace
} // namespace UQDeepONet
