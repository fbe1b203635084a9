#include "kernel/output/mask.hpp"

#include <rapidcheck.h>

#include "tests/support/support.hpp"

namespace bancada::output {
namespace {

const std::string kValue = "tok_9f/Q+z&7 Lm=4Xv81bRw";

Mask mask_of(const std::string& value) {
    Mask mask;
    mask.add("T", value);
    return mask;
}

TEST(Mask, HidesEachUsualForm) {
    const Mask mask = mask_of(kValue);
    for (const std::string form :
         {kValue.c_str(), "tok_9f%2FQ%2Bz%267%20Lm%3D4Xv81bRw", "tok_9f%2FQ%2Bz%267+Lm%3D4Xv81bRw",
          "tok_9f/Q+z&amp;7 Lm=4Xv81bRw", "tok_9f/Q+z&7 Lm"}) {
        EXPECT_EQ(mask.apply("<" + form + ">"), "<[secret T]>");
    }
    EXPECT_EQ(mask.apply(to_base64(kValue)), "[secret T]");
    for (const std::string user : {"a:", "ab:", "abc:"}) {
        EXPECT_THAT(mask.apply(to_base64(user + kValue + "\n")),
                    testing::MatchesRegex(".{2,6}\\[secret T\\].{0,5}"));
    }
    EXPECT_EQ(mask.apply("tok_ is how it starts"), "tok_ is how it starts");
}

TEST(Mask, HidesKeysAndNumbersInDataButLeavesPictures) {
    nlohmann::json bundle{{"image/png", "AA1234AA"}, {"application/json", {{"1234", 1234}}}};
    mask_of("1234").apply_within(bundle);
    EXPECT_EQ(bundle.dump(),
              R"({"application/json":{"[secret T]":"[secret T]"},"image/png":"AA1234AA"})");
}

TEST(Mask, GivesTheSameTextHoweverItIsCut) {
    const Mask mask = mask_of(kValue);
    EXPECT_TRUE(rc::check([&] {
        std::string text;
        const auto part = rc::gen::elementOf(
            std::vector<std::string>{kValue, to_base64(kValue), "tok_", "t", " ", "\n"});
        for (const auto& each : *rc::gen::container<std::vector<std::string>>(part)) text += each;
        Mask::Stream stream(mask);
        std::string out;
        for (std::size_t at = 0, size = 0; at < text.size(); at += size) {
            size = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(1, 30));
            out += stream.feed(text.substr(at, size));
        }
        out += stream.feed("", true);
        RC_ASSERT(out == mask.apply(text));
        RC_ASSERT(out.find("Xv81") == std::string::npos);
    }));
}

}  // namespace
}  // namespace bancada::output
