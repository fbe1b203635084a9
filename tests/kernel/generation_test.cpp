#include "kernel/generation/code_block.hpp"
#include "kernel/generation/prompt.hpp"
#include "kernel/generation/prompt_history.hpp"
#include "kernel/generation/repair_guard.hpp"
#include "kernel/generation/repair_policy.hpp"
#include "kernel/packages/specs.hpp"
#include "kernel/settings/settings.hpp"
#include "tests/support/support.hpp"

namespace bancada::generation {
namespace {

using guest::ErrorKind;

std::string whole(const privacy::Context& context) {
    const privacy::Disclosed disclosed(context, privacy::Level::Samples, {});
    std::string text;
    for (const auto& message :
         Prompts(share_folder() / "prompts", {.is_small = true}).first(disclosed))
        text += message.content;
    return text;
}

TEST(Prompt, TheNextQuestionOnAFileStartsWithTheLastOnesPromptAndAnswer) {
    privacy::Context context{"sum it"};
    context.tables.push_back({"t.csv", "table of 3 rows"});
    const std::string first = whole(context);
    context.earlier.push_back(
        {std::exchange(context.words, "plot it"), {Language::Python, "x = 1"}});
    context.variables.push_back({"x", "int"});
    EXPECT_THAT(whole(context), testing::StartsWith(first + fenced(context.earlier[0].code)));
}

TEST(Prompt, RepeatsAFilesColumnsOnlyForAVariableThatChangedThem) {
    privacy::Context context{"sum it"};
    context.tables.push_back({"t.csv",
                              "table of 9 rows",
                              {{.name = "town", .type = "str", .examples = R"("Lima", "Rome")"},
                               {.name = "sold", .type = "int64", .range = "1 to 9"}},
                              2});
    const guest::Summary as_read{"df",
                                 "DataFrame of 9 rows",
                                 {{.name = "town", .type = "str", .examples = R"("Lima", "Oslo")"},
                                  {.name = "sold", .type = "int64", .examples = "4"}},
                                 2};
    const auto prompt_after = [&](const auto& change) {
        context.variables = {as_read};
        change(context.variables[0].columns);
        context.variables[0].column_count = context.variables[0].columns.size();
        return whole(context);
    };
    EXPECT_THAT(prompt_after([](auto&) {}), HasSubstr("with the columns of \"t.csv\"\n\nRequest"));
    EXPECT_THAT(prompt_after([](auto& columns) { columns.push_back({"tax", "float64"}); }),
                HasSubstr("with the columns of \"t.csv\" and\n  \"tax\": float64\n\nRequest"));
    const auto in_full = HasSubstr("DataFrame of 9 rows\n  \"town\": str");
    EXPECT_THAT(prompt_after([](auto& columns) { columns[0].examples = R"("lima")"; }), in_full);
    EXPECT_THAT(prompt_after([](auto& columns) { columns[1].type = "str"; }), in_full);
    EXPECT_THAT(prompt_after([](auto& columns) { columns.pop_back(); }), in_full);
}

TEST(Prompt, StaysSmallHoweverLargeTheNotebook) {
    privacy::Context context{"sum it"};
    guest::Summary table{"t", "table"};
    table.columns.assign(300, {.name = "a column", .type = "str", .examples = "value"});
    for (int i = 0; i < 1000; ++i) {
        context.files.push_back("file" + std::to_string(i));
        context.earlier.push_back({"words", {Language::Python, std::string(500, 'x')}});
    }
    context.tables.assign(50, table);
    context.variables = context.tables;
    // In tokens, of about three bytes. A repair holds the failed code and what went wrong.
    constexpr std::size_t kContext = 8192, kReply = 1024, kRepair = 600;
    EXPECT_LT(whole(context).size() / 3, kContext - kReply - (2 * kRepair));
}

TEST(Prompt, OffersEveryLanguage) {
    for (const LanguageTraits& language : languages()) {
        const std::string tag(language.tag);
        EXPECT_THAT(read_file(share_folder() / "prompts/system.txt"), HasSubstr(tag));
        EXPECT_THAT(read_file(share_folder() / "prompts/reply.gbnf"), HasSubstr('"' + tag + '"'));
    }
}

TEST(PromptHistory, KeepsTheLastTurnsOnceEachAndForgetsALongOneToo) {
    PromptHistory history;
    for (int i = 0; i < 100; ++i)
        history.remember({"w", {Language::Python, std::to_string(i % 30)}});
    ASSERT_EQ(history.turns().size(), 20);
    EXPECT_EQ(history.turns().back().code.source, "9");
    const Code long_code{Language::Python, std::string(100'000, 'x')};
    history.remember({"long", long_code});
    history.forget("long", long_code);
    EXPECT_EQ(history.turns().back().words, "w");
}

execution::Outcome failed_with(ErrorKind kind, bool runs_checks = false) {
    return {.failure = output::Failure{"E", "m"},
            .code_error = guest::CodeError{.kind = kind},
            .parsed = {.runs_checks = runs_checks}};
}

TEST(RepairPolicy, TheCodesOwnErrorIsRepairedAndNotLocked) {
    for (const auto& outcome :
         {failed_with(ErrorKind::Other), failed_with(ErrorKind::ExitStatus),
          failed_with(ErrorKind::Verdict), failed_with(ErrorKind::MissingModule, true),
          failed_with(ErrorKind::Other, true)}) {
        EXPECT_TRUE(worth_repairing(outcome, false));
        EXPECT_FALSE(worth_locking(outcome));
    }
}

TEST(RepairPolicy, AFailingCheckIsLockedAndNotRepaired) {
    execution::Outcome shown = failed_with(ErrorKind::Other);
    shown.check_failed = true;
    for (const auto& outcome :
         {failed_with(ErrorKind::ExitStatus, true), shown, failed_with(ErrorKind::Verdict, true),
          failed_with(ErrorKind::FailedCheck)}) {
        EXPECT_FALSE(worth_repairing(outcome, false));
        EXPECT_TRUE(worth_locking(outcome));
    }
}

TEST(RepairPolicy, WhatNeedsTheUserIsNeitherRepairedNorLocked) {
    const execution::Outcome stopped{.failure = output::Failure{"TimeLimit", "m"},
                                     .parsed = {.runs_checks = true}};
    execution::Outcome blocked = failed_with(ErrorKind::Other);
    blocked.traffic.blocked["example.com"];
    for (const auto& outcome : {stopped, blocked, failed_with(ErrorKind::MissingFile)}) {
        EXPECT_FALSE(worth_repairing(outcome, true));
        EXPECT_FALSE(worth_locking(outcome));
    }
    EXPECT_TRUE(worth_repairing(failed_with(ErrorKind::Other), true));
}

TEST(RepairGuard, ARepairMayEditOnlyTheSourcesThatTheFirstAttemptDid) {
    const workspace::Tree files{{"calc.py", {}}, {"util.py", {}}, {"data.csv", {}}};
    RepairGuard guard;
    EXPECT_NO_THROW(guard.check("calc.py", files));
    guard.repair_follows({"util.py"});
    guard.repair_follows({"calc.py"});
    EXPECT_THAT(error_of([&] { guard.check("calc.py", files); }), HasSubstr("changed calc.py"));
    for (const char* path : {"util.py", "data.csv", "new.py"})
        EXPECT_NO_THROW(guard.check(path, files));
}

TEST(MissingPackage, IsOfferedOnlyIfTheCodeSpellsItsNameOut) {
    const auto offer = [](const char* module, const Code& code) {
        const auto request = packages::package_for(module, code);
        return request ? request->magic() : "";
    };
    EXPECT_EQ(offer("fitz", {Language::Python, "import fitz"}), "%pip install pymupdf");
    EXPECT_EQ(offer("@a/b", {Language::JavaScript, "require('@a/b/c')"}), "%npm install @a/b");
    EXPECT_EQ(offer("leak42", {Language::Python, "__import__('leak' + str(6 * 7))"}), "");
    EXPECT_EQ(offer("", {Language::Python, "1 / 0"}), "");
    EXPECT_EQ(offer("jq", {Language::Bash, "jq ."}), "");
}

}  // namespace
}  // namespace bancada::generation
