#include "kernel/privacy/hints.hpp"

#include <gtest/gtest.h>

namespace bancada::privacy {
namespace {

using Texts = std::vector<std::string>;

Texts hints_for(const std::string& request, const Texts& values, bool may_quote = true) {
    std::vector<Texts> spellings(values.size());
    std::ranges::transform(values, spellings.begin(), [](auto& value) { return Texts{value}; });
    Hints hints(request, may_quote);
    hints.look_in(spellings, "site", "site");
    hints.look_in({}, "Bridges built", "bridges");
    return hints.sentences();
}

TEST(Hints, GiveTheLongestPhraseThatAValueShares) {
    const Texts values{"Harbour Lane 4", "The Harbour of Kiel (east)"};
    EXPECT_EQ(
        hints_for("visits to the harbour of kiel", values),
        Texts{R"x("harbour of kiel" is part of a value of site: "The Harbour of Kiel (east)")x"});
    EXPECT_EQ(hints_for("harbour of kiel", values, false),
              Texts{R"("harbour of kiel" is part of a value of site, in some letter case)"});
}

TEST(Hints, KeepANumberThatEndsAPhrase) {
    EXPECT_EQ(hints_for("tolls on highway 7", {"Highway 9", "Highway 7 north"}, false),
              Texts{R"("highway 7" is part of a value of site, in some letter case)"});
}

TEST(Hints, QuoteOneOfSeveralValuesOnlyForItsSpelling) {
    const Texts values{"Saint-Denis north", "Saint-Denis south"};
    EXPECT_EQ(hints_for("count denis", values),
              Texts{R"("denis" is part of several values of site, in some letter case)"});
    EXPECT_EQ(hints_for("count saint denis", values),
              Texts{R"("saint denis" is part of several values of site: "Saint-Denis north")"});
}

TEST(Hints, LeaveOutWordsThatAskOrNameAColumn) {
    EXPECT_EQ(hints_for("what has the most bridges?", {"What Cheer", "Old Bridge"}), Texts{});
    EXPECT_EQ(hints_for("who built tower bridge?", {"Tower Bridge, London"}, false),
              Texts{R"("tower bridge" is part of a value of site, in some letter case)"});
}

}  // namespace
}  // namespace bancada::privacy
