#include <gtest/gtest.h>

#include <cstdlib>

int main(int argc, char** argv) {
    setenv("RC_PARAMS", "seed=20261225 max_success=100", 0);
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
