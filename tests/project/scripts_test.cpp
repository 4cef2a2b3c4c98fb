#include <fmt/format.h>

#include "tests/support/shell.hpp"

namespace loam::project {
namespace {

class Scripts : public test::Shell {
 protected:
  // Gates a program that claims these seconds and this hash against one that claims 1 and "aa".
  test::Outcome gate(const std::string& seconds, const std::string& hash) const {
    const auto program = [](const std::string& time, const std::string& digest) {
      return fmt::format(
          "#!/bin/bash\necho x >>$0.runs\nprintf '{{\\n  \"hash\": \"{}\",\\n  \"seconds\": %s,\\n}}' {}\n",
          digest, time);
    };
    folder.write("old", program("1", "aa"));
    folder.write("new", program(seconds, hash));
    return sh("chmod +x old new; " LOAM_SOURCE_DIR "/scripts/gate ./old ./new rain");
  }
};

TEST_F(Scripts, TheGateFailsOnlyASureSlowdownOrAnotherHash) {
  EXPECT_THAT(gate("1.02", "aa").out, testing::StartsWith("PASS: NEW takes +2.0% time"));
  EXPECT_EQ(gate("1.05", "aa").status, 1);
  EXPECT_EQ(gate("$(( $(wc -l <$0.runs) % 2 ? 60 : 190 ))e-2", "aa").status, 0) << "too noisy to tell";
  EXPECT_THAT(gate("0.5", "bb").err, testing::HasSubstr("the hashes differ"));
}

TEST_F(Scripts, TheGateReadsTheRealProgram) {
  EXPECT_THAT(
      output(LOAM_SOURCE_DIR "/scripts/gate --pairs 3 --tolerance 100000 loam loam default --ticks 9"),
      testing::HasSubstr(json("loam run default --ticks 9 --json")["hash"].get<std::string>()));
}

TEST_F(Scripts, TheGoldensHoldAndAnotherSeedBreaksThem) {
  output(LOAM_SOURCE_DIR "/scripts/goldens loam");
  folder.write("reseeded", "#!/bin/bash\n[[ $1 == run ]] && set -- run default --seed 2\nexec loam \"$@\"");
  EXPECT_THAT(sh("chmod +x reseeded; " LOAM_SOURCE_DIR "/scripts/goldens ./reseeded || echo failed").out,
              testing::HasSubstr("failed"));
}

TEST_F(Scripts, RunFilmsTheBiosphereInUnderFiveMegabytes) {
  output(
      "root=.; mkdir build; ln -s \"$(command -v loam)\" build/loam; "
      "source <(sed -n '/^picture=/,$p' " LOAM_SOURCE_DIR "/scripts/run)");
  EXPECT_THAT(folder.read("build/biosphere.webp").size(),
              testing::AllOf(testing::Gt(500'000U), testing::Lt(5'000'000U)));
}

TEST_F(Scripts, TheBuildNamesTheCommitOfItsOwnTreeOrArchive) {
  if (sh("command -v git").status != 0) GTEST_SKIP() << "git is not installed";
  const auto named_in = [&](const std::string& tree) {
    return output(
        fmt::format("cmake -DSOURCE=$PWD/{0} -DOUTPUT=commit.cpp -P {0}/scripts/cmake/commit.cmake; cut -s "
                    "-d'\"' -f2 commit.cpp",
                    tree));
  };
  const std::string commit =
      output("mkdir -p tree/scripts/cmake unpacked; cd tree; cp " LOAM_SOURCE_DIR
             "/.gitattributes .; "
             "sed 's/^set(commit \"[0-9a-f]*\")  #/set(commit \"$Format:%H$\")  #/' " LOAM_SOURCE_DIR
             "/scripts/cmake/commit.cmake >scripts/cmake/commit.cmake; "
             "export GIT_CONFIG_GLOBAL=/dev/null; git init -q; git add .; git -c user.name=a -c "
             "user.email=a@b commit -qm first; "
             "git archive HEAD | tar -xC ../unpacked; mkdir inner; cp -r scripts inner; git rev-parse HEAD")
          .substr(0, 12);
  EXPECT_EQ(named_in("tree"), commit + '\n');
  EXPECT_EQ(named_in("unpacked"), commit + '\n');
  EXPECT_EQ(named_in("tree/inner"), "\n");
  output("echo >>tree/.gitattributes");
  EXPECT_EQ(named_in("tree"), commit + "-dirty\n");
}

TEST_F(Scripts, APackageThatAptLacksIsNamedWithTheOtherWay) {
  folder.write("bin/dpkg-query", "#!/bin/bash\nexit 1");
  folder.write("bin/sudo", "#!/bin/bash\nexec \"$@\"");
  folder.write("bin/apt-get", "#!/bin/bash\necho \"$*\" >>calls");
  folder.write("bin/apt-cache", "#!/bin/bash\n[[ $2 == libhwy-dev ]] || echo '  Candidate: 1.0'");
  const std::string need = "chmod +x bin/*; PATH=$PWD/bin:$PATH; source " LOAM_SOURCE_DIR
                           "/scripts/common.sh; need cmake libhwy-dev";
  const test::Outcome outcome = sh("CONDA_PREFIX=; " + need);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::AllOf(testing::HasSubstr("apt does not have: libhwy-dev\n"),
                                          testing::HasSubstr("environment.yml")));
  output("mkdir -p env/include/{hwy,toml++}; CONDA_PREFIX=env; " + need);
  EXPECT_EQ(folder.read("calls"), "-qq update\n");
}

}  // namespace
}  // namespace loam::project
