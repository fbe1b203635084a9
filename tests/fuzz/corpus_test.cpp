#include "tests/fuzz/targets.hpp"
#include "tests/support/support.hpp"

namespace bancada {
namespace {

TEST(FuzzCorpus, EachInputAndEachOfItsPrefixesKeepsTheParsersPromises) {
    for (const auto& [name, target] : fuzz_targets()) {
        for (const auto& file :
             fs::directory_iterator(BANCADA_FIXTURES "/../fuzz/corpus/" + name)) {
            const std::string input = read_file(file.path());
            for (std::size_t size = 0; size < input.size(); ++size) target(input.substr(0, size));
            EXPECT_EQ(target(input), !file.path().filename().string().starts_with("refused-"))
                << file.path();
        }
    }
}

}  // namespace
}  // namespace bancada
