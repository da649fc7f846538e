#include <cstdlib>

#include <gmock/gmock.h>

int main(int argc, char** argv) {
  // RapidCheck would pick a new seed for each run. Set RC_PARAMS to try other seeds.
  ::setenv("RC_PARAMS", "seed=1 max_success=300", /*overwrite=*/0);
  ::testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
