#include "kernel/model/code_block.hpp"
#include "kernel/model/openai.hpp"
#include "kernel/model/prompt.hpp"
#include "kernel/model/scrub.hpp"
#include "tests/support/support.hpp"

namespace bancada::model {
namespace {

using nlohmann::json;

std::string code_in(const std::string& reply) {
    const auto block = find_code_block(reply);
    return !block ? "(none)" : block->closed ? block->code.source : "(open)";
}

TEST(CodeBlock, IsFoundAmongProseAndOtherBlocks) {
    EXPECT_EQ(code_in("Sure:\n```text\nnot code\n```\n```Python\r\nx = 1\r\n```\nDone."), "x = 1");
    EXPECT_EQ(code_in("Here it is: ```py\nx\n```"), "x");
    EXPECT_EQ(code_in("1. Run:\n   ```bash\n   if a; then\n     b\n   ```"), "if a; then\n  b");
    EXPECT_EQ(code_in("````python\ns = '''\n```\n'''\n````"), "s = '''\n```\n'''");
    EXPECT_EQ(code_in("<think>\n```python\ndraft\n```\n</think>\n```python\nfinal\n```"), "final");
}

TEST(CodeBlock, WordsAndCutCodeAreToldApart) {
    EXPECT_EQ(code_in("Use ```python``` fences."), "(none)");
    EXPECT_EQ(code_in("```\nuntagged\n```"), "(none)");
    EXPECT_EQ(code_in("```python\nx = ("), "(open)");
}

TEST(CompletionStream, MayBeCutAtAnyByte) {
    const std::string events =
        ": keep-alive\r\n\r\ndata: "
        "{\"choices\":[{\"delta\":{\"content\":null}}],\"usage\":null}\r\n\r\n"
        "data:{\"choices\":[{\"delta\":{\"content\":\"olá\"},\"finish_reason\":\"stop\"}]}\n\n"
        "data: {\"choices\":[],\ndata: \"usage\":{\"prompt_tokens\":7,\"completion_tokens\":2}}\n\n"
        "data: [DONE]\n\n";
    for (std::size_t cut = 0; cut < events.size(); ++cut) {
        CompletionStream stream;
        stream.feed(events.substr(0, cut));
        stream.feed(events.substr(cut));
        const Reply reply = stream.finish();
        EXPECT_EQ(reply.text, "olá");
        EXPECT_EQ(reply.usage.input_tokens, 7);
    }
}

TEST(CompletionStream, ErrorsEndlessLinesAndEarlyEndsThrow) {
    const auto error_from = [](const std::string& bytes) {
        return error_of([&] {
            CompletionStream stream;
            stream.feed(bytes);
            stream.finish();
        });
    };
    EXPECT_THAT(error_from("data: {\"error\":{\"message\":\"overloaded\"}}\n\n"),
                HasSubstr("overloaded"));
    EXPECT_THAT(error_from(std::string(2 * MiB, 'x')), HasSubstr("passed"));
    EXPECT_THAT(error_from("data: {\"choices\":[{\"delta\":{\"content\":\"a\"}}]}\n\n"),
                HasSubstr("before its end"));
}

TEST(Scrub, KeepsWhatTheModelKnowsAndDropsTheRest) {
    EXPECT_EQ(scrub("ValueError: could not convert string to float: 'Ana Souza 4711' in price",
                    {{"user", "column price"}}),
              "ValueError: could not convert string to float: '… … …' in price");
}

std::string whole(const Context& context) {
    std::string text;
    for (const auto& message : first_prompt(context)) text += message.content;
    return text;
}

TEST(Prompt, ValuesAppearOnlyWhenTheyMayBeShared) {
    Context context{"sum it"};
    context.tables.push_back(json::parse(R"({"name": "t.csv", "kind": "table of 3 rows",
        "columns": [{"name": "city", "type": "str", "examples": "Recife"}]})"));
    context.variables.push_back({{"name", "best"}, {"kind", "str"}, {"value", "Olinda"}});
    EXPECT_THAT(whole(context), AllOf(HasSubstr("\"city\": str"), HasSubstr("best"),
                                      Not(HasSubstr("Recife")), Not(HasSubstr("Olinda"))));
    context.share_values = true;
    EXPECT_THAT(whole(context), AllOf(HasSubstr("Recife"), HasSubstr("Olinda")));
}

TEST(Prompt, StaysSmallHoweverLargeTheNotebook) {
    Context context{"sum it"};
    const json columns(300, {{"name", "a column"}, {"type", "str"}, {"examples", "value"}});
    for (int i = 0; i < 1000; ++i) {
        context.files.push_back("file" + std::to_string(i));
        context.earlier.push_back({"words", {Language::Python, std::string(500, 'x')}});
    }
    context.tables.assign(50, {{"name", "t"}, {"kind", "table"}, {"columns", columns}});
    context.variables = context.tables;
    context.share_values = true;
    EXPECT_LT(whole(context).size(), 14'000);
}

}  // namespace
}  // namespace bancada::model
