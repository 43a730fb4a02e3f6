#include <clocale>

#include <gtest/gtest.h>

int main(int argc, char** argv) {
    // Qt adopts the user's locale, so the tests do too: run under de_DE, they catch a decimal comma.
    std::setlocale(LC_ALL, "");
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
