#include "kernel/output/file_view.hpp"
#include "kernel/output/grid.hpp"
#include "kernel/output/guest_display.hpp"
#include "kernel/output/highlight.hpp"
#include "kernel/output/relay.hpp"
#include "kernel/output/sanitise.hpp"
#include "kernel/output/views.hpp"
#include "tests/support/support.hpp"

namespace bancada::output {
namespace {

using nlohmann::json;

TEST(Sanitise, KeepsOrdinaryMarkup) {
    const std::string html =
        R"(<table><tr><td colspan="2" style="color:rgb(1,2,3);">ç &#60;</td></tr></table>)";
    EXPECT_EQ(sanitise_html(html), html);
}

TEST(Sanitise, DropsWhatRunsOrFetches) {
    const std::map<std::string, std::string> cases{
        {"<script>a()</script>b", "b"},
        {"<img src=//x onerror=a()>", "<img>"},
        {"<a href=' javascript:a()'>b</a>", R"(<a rel="noopener noreferrer">b</a>)"},
        {"<p style='background:URL(x);position:fixed;color:\\72 ed'>b", "<p>b</p>"},
        {"<svg><style><img src=x onerror=a()></style></svg>", ""},
        {"<iframe srcdoc=x></iframe><link rel=stylesheet href=x><meta http-equiv=refresh>", ""},
        {"<button data-commandlinker-command=x>b</button>", "b"},
        {"<b title='\"><i>'>b", R"(<b title="&#34;&#62;&#60;i&#62;">b</b>)"}};
    for (const auto& [html, safe] : cases) EXPECT_EQ(sanitise_html(html), safe);
}

TEST(Sanitise, ATableKeepsTheSafePartOfItsStyleSheet) {
    const auto cell_style = [](const std::string& css) {
        const std::string html = sanitise_html(
            "<style>" + css + "</style><table id=t><tr><td id=c class='a b'>x</table>");
        const auto start = html.find("<td") + 3;
        return html.substr(start, html.find('>', start) - start);
    };
    const std::map<std::string, std::string> cases{
        {"#x, #c {\n background-color: yellow;\n}", "background-color: yellow;color:#000;"},
        {"#c {background:#008}", "background:#008;color:#fff;"},
        {"#c {background:rgb(9, 9, 9)}", "background:rgb(9, 9, 9);color:#fff;"},
        {"#c {background:navy;color:red !important}", "background:navy;color:red;"},
        {"#c {color:red} /* } */ #t td.a {color:blue} td {color:tan}",
         "color:tan;color:red;color:blue;"},
        {"@import 'x'; @media print {#c {color:red}} .b {width:1em}", "width:1em;"},
        {"#c {position:fixed;top:0;background:url(x);color:red}", "color:red;"},
        {"td:hover, td td, #other td, .a.z, * {color:red}", ""}};
    for (const auto& [css, kept] : cases) {
        EXPECT_EQ(cell_style(css), kept.empty() ? "" : " style=\"" + kept + "\"") << css;
    }
    EXPECT_EQ(sanitise_html("<style>p, body {color:red}</style><p>x"), "<p>x</p>");
}

TEST(Sanitise, OneRuleForManyCellsIsBounded) {
    std::string html =
        "<style>td {font-family:" + std::string(100'000, 'a') + "}</style><table><tr>";
    for (int i = 0; i < 5000; ++i) html += "<td>";
    EXPECT_LT(sanitise_html(html).size(), 11'000'000);
}

TEST(Sanitise, DeepNestingIsCutShort) {
    std::string html;
    for (int i = 0; i < 200'000; ++i) html += "<div>";
    EXPECT_LT(sanitise_html(html).size(), 50'000);
}

TEST(GuestDisplay, OnlySafeTypesPass) {
    const json data{{"application/javascript", "a()"},
                    {"text/markdown", "![](http://x)"},
                    {"image/png", "\" onload=\"a()"},
                    {"image/svg+xml", "<svg onload='a()'/>"}};
    const Display display = from_guest(data, {{"bancada", "forged"}});
    EXPECT_EQ(display.data.size(), 2);
    EXPECT_THAT(display.data["text/html"].get<std::string>(),
                HasSubstr("data:image/svg+xml;base64,"));
    EXPECT_TRUE(display.metadata.empty());
}

TEST(Views, AGridKeepsOnlyKnownFieldsAndIsBounded) {
    json table = json::parse(R"({"columns": [], "rows": [], "text": "", "grid": {"height": 2,
        "width": 1, "x": 1, "columns": [{"name": "a", "texts": ["b", "a"], "ranks": [1, 0], "x": 1}]}})");
    EXPECT_EQ(table_view(table).data[kGridType], json::parse(R"({"version": 1, "height": 2,
        "width": 1, "losses": "", "saving": "", "columns": [{"name": "a", "type": "",
        "numeric": false, "index": false, "texts": "[\"b\",\"a\"]", "ranks": "[1,0]"}]})"));
    table["grid"]["columns"][0]["texts"][0] = std::string(5'000'000, 'a');
    EXPECT_FALSE(table_view(table).data.contains(kGridType));
}

TEST(Views, TextStaysText) {
    const std::string hostile = "\"><script>{{ 1 }}";
    for (const Display& display :
         {notice(hostile), aside("x", hostile, hostile),
          code_view({Language::Python, hostile}, hostile), listing({hostile}, {{hostile}}, hostile),
          file_card(hostile, 1, "x", ""), diff_view(hostile)}) {
        EXPECT_THAT(display.data["text/html"].get<std::string>(),
                    AllOf(Not(HasSubstr("<script")), HasSubstr("{{ 1 }}")));
    }
}

TEST(Views, AnOptionalAttributeStandsApart) {
    EXPECT_THAT(diff_view("+new").data["text/html"].get<std::string>(),
                HasSubstr("<div style=\"background:"));
    EXPECT_THAT(
        code_view({Language::Python, "1"}, "Code", true).data["text/html"].get<std::string>(),
        HasSubstr("\" open>"));
}

TEST(Highlight, TokensJoinBackToTheCode) {
    const Code code{Language::Python, "for x in 'a#\\'b': # note\n  y.if = 12 + \"open\\"};
    std::string marked;
    for (const auto& token : highlight(code)) {
        marked += token.kind.empty() ? std::string(token.text)
                                     : token.kind[0] + ("[" + std::string(token.text) + "]");
    }
    EXPECT_EQ(marked, "k[for] x k[in] s['a#\\'b']: c[# note]\n  y.if = n[12] + s[\"open\\]");
}

/// The messages for these reads of stdout, with a tick after each.
std::vector<std::string> messages_for(const std::vector<std::string>& reads) {
    std::vector<std::string> sent;
    Frontend frontend;
    frontend.stream = [&](const char*, const std::string& text) { sent.push_back(text); };
    const Mask mask;
    Relay relay(frontend, mask);
    const auto listener = relay.listener();
    for (const std::string& text : reads) {
        listener.text(sandbox::Stream::Out, text);
        listener.tick();
    }
    relay.finish();
    return sent;
}

TEST(Relay, ACharacterSplitBetweenReadsIsSentWhole) {
    EXPECT_THAT(messages_for({"a\xE2\x82", "", "\xAC"}), ElementsAre("a", "€"));
}

TEST(Relay, ATickDoesNotSplitALineThatIsBeingPrinted) {
    EXPECT_THAT(messages_for({"one\nt", "wo\nth", "ree\n", "", "fo", "ur\n"}),
                ElementsAre("one\n", "two\n", "three\n", "four\n"));
}

TEST(Relay, ALineWithNoEndShowsAtTheSecondTick) {
    EXPECT_THAT(messages_for({"10%", "", "\r20%", "\r30%", "\r40%"}),
                ElementsAre("10%", "\r20%\r30%", "\r40%"));
}

class ChartRelay : public testing::Test {
protected:
    ChartRelay() {
        frontend_.updates_in_place = true;
        frontend_.display = [this](const Display& shown) { shown_.push_back(shown); };
        frontend_.update = [this](const Display& updated) { updated_.push_back(updated); };
    }

    nlohmann::json send(const nlohmann::json& message) {
        return relay_.listener().message(message);
    }
    bool show(const char* id) {
        return send({{"type", "chart"}, {"id", id}, {"data", {{"text/plain", id}}}});
    }
    bool is_undrawn(const char* id) { return send({{"type", "is_undrawn"}, {"id", id}}); }
    void draw(const char* id, const char* png) {
        send({{"type", "picture"}, {"id", id}, {"data", {{"image/png", png}}}});
    }

    Frontend frontend_;
    Mask mask_;
    Relay relay_{frontend_, mask_};
    std::vector<Display> shown_, updated_;
};

TEST_F(ChartRelay, PicturesJoinTheirChartsAndKeepTheirOrder) {
    ASSERT_TRUE(show("a") && show("b"));
    draw("b", "Qg==");
    draw("a", "QQ==");
    draw("a", "again");
    relay_.finish();
    ASSERT_EQ(shown_.size(), 2);
    ASSERT_EQ(updated_.size(), 2);
    EXPECT_EQ(updated_[1].id, shown_[0].id);
    EXPECT_EQ(updated_[1].data, (nlohmann::json{{"text/plain", "a"}, {"image/png", "QQ=="}}));
    EXPECT_THAT(relay_.take_pictures(), ElementsAre("QQ==", "Qg=="));
}

TEST_F(ChartRelay, AFrontEndThatCannotUpdateGetsNoChartEarly) {
    frontend_.updates_in_place = false;
    EXPECT_FALSE(show("a"));
    EXPECT_TRUE(shown_.empty());
}

TEST_F(ChartRelay, AClearThatWaitsDropsAChartOnlyAtTheNextOutput) {
    show("a");
    send({{"type", "clear"}, {"wait", true}});
    EXPECT_TRUE(is_undrawn("a"));
    show("b");
    send({{"type", "clear"}, {"wait", true}});
    draw("a", "QQ==");
    draw("b", "Qg==");
    ASSERT_EQ(updated_.size(), 1);
    EXPECT_EQ(updated_[0].id, shown_[1].id);
}

TEST_F(ChartRelay, ACellThatEndsBeforeAPictureSaysSo) {
    show("a");
    relay_.finish();
    EXPECT_THAT(shown_.back().data.at("text/plain").get<std::string>(),
                testing::HasSubstr("no picture yet for 1 chart"));
    EXPECT_TRUE(relay_.take_pictures().empty());
}

}  // namespace
}  // namespace bancada::output
