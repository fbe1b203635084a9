#include "kernel/generation/code_block.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/text.hpp"
#include "kernel/generation/literal_tracker.hpp"
#include "kernel/generation/thinking_tag.hpp"

namespace bancada::generation {
namespace {

/// Blocks with these tags show something, and are not meant to run.
constexpr std::string_view kDataTags =
    "text txt plain plaintext output markdown md json csv tsv yaml yml toml xml math latex";

struct Fence {
    std::string_view marks;
    std::size_t indent = 0;
    std::string tag;
    bool is_look = false;
    std::string connection{};
};

struct Block {
    std::string tag;
    std::string source{};
    bool closed = false;
    bool ends_in_string = false;
    bool is_look = false;
    std::string connection{};
};

std::size_t run_length(std::string_view text, char c) {
    return std::min(text.find_first_not_of(c), text.size());
}

std::string_view first_line(std::string_view text) {
    std::string_view line = text.substr(0, text.find('\n'));
    if (line.ends_with('\r')) line.remove_suffix(1);
    return line;
}

std::string_view after_first_line(std::string_view text) {
    const auto end = text.find('\n');
    return text.substr(end == std::string_view::npos ? text.size() : end + 1);
}

/// "python" in `python title="a"`, `python:a.py` and `{.python}`.
std::string tag_in(std::string_view info) {
    info.remove_prefix(std::min(info.find_first_not_of("{."), info.size()));
    return lower(info.substr(0, info.find_first_of(" \t:,{}")));
}

/// "SHOP" in `sql SHOP` and `sql look SHOP`.
std::string connection_in(std::string_view info) {
    if (language_named(tag_in(info)) != Language::Sql) return "";
    for (const std::string_view word : split(info, ' ')) {
        if (word.data() != info.data() && lower(word) != "look" && is_identifier(word))
            return std::string(word);
    }
    return "";
}

std::optional<Fence> opening_fence(std::string_view line) {
    const auto bare = trim(line);
    // Models also open a fence at the end of a sentence.
    const auto start = bare.starts_with("~~~") ? 0 : bare.find("```");
    if (start == std::string_view::npos) return std::nullopt;
    const auto marks = bare.substr(start, run_length(bare.substr(start), bare[start]));
    const auto info = trim(bare.substr(start + marks.size()));
    const std::string tag = tag_in(info);
    if (info.find('`') != std::string_view::npos ||
        (start > 0 && !info.empty() && !language_named(tag)))
        return std::nullopt;
    return Fence{marks, start == 0 ? run_length(line, ' ') : 0, tag,
                 std::ranges::count(split(lower(info), ' '), "look") > 0, connection_in(info)};
}

/// Takes a block's lines from `rest`. A fence in a here-document does not end it, and one in a
/// string does only if `ignores_strings`.
Block take_lines(std::string_view& rest, const Fence& fence, bool ignores_strings) {
    Block block{.tag = fence.tag, .is_look = fence.is_look, .connection = fence.connection};
    std::optional<LiteralTracker> literals;
    if (const auto language = language_named(fence.tag)) literals.emplace(*language);
    for (; !rest.empty() && !block.closed; rest = after_first_line(rest)) {
        std::string_view line = first_line(rest);
        if (!literals ||
            !(literals->in_here_document() || (literals->in_string() && !ignores_strings))) {
            const auto bare = trim(line);
            const std::size_t marks = run_length(bare, fence.marks[0]);
            const auto after = trim(bare.substr(marks));
            const bool is_fence =
                marks >= fence.marks.size() && run_length(line, ' ') < fence.indent + 4;
            // Code that is left open ends where the thinking does, or where the next block starts.
            if (literals &&
                (starts_with_end_of_thinking(after) || (is_fence && language_named(tag_in(after)))))
                break;
            block.closed = is_fence && after.empty();
            if (block.closed) continue;
        }
        line.remove_prefix(std::min(fence.indent, run_length(line, ' ')));
        if (literals) literals->read(line);
        block.source.append(line).push_back('\n');
    }
    block.source.erase(block.source.find_last_not_of(kWhitespace) + 1);
    block.ends_in_string = literals && literals->in_string();
    return block;
}

Block take_block(std::string_view& rest, const Fence& fence) {
    const std::string_view start = rest;
    Block block = take_lines(rest, fence, false);
    if (!block.ends_in_string) return block;
    // A string that never ends is a syntax error, which the language reports best.
    rest = start;
    return take_lines(rest, fence, true);
}

/// Code in a fence that opens and closes on one line.
bool is_one_line_block(std::string_view line) {
    const auto bare = trim(line);
    return bare.size() > 6 && bare.starts_with("```") && bare.ends_with("```");
}

bool is_empty(const Block& block, std::optional<Language> language) {
    return std::ranges::all_of(split(block.source, '\n'), [&](std::string_view line) {
        return trim(line).empty() ||
               (language && trim(line).starts_with(traits_of(*language).lexicon.line_comment));
    });
}

void choose_program(const std::vector<Block>& blocks, ParsedReply& parsed) {
    std::vector<Code> programs;
    bool has_unknown = false, has_empty = false;
    for (const Block& block : blocks) {
        const auto language = language_named(block.tag);
        if (language && !block.closed) {
            parsed.flaw = Flaw::OpenBlock;
            return;
        }
        if (is_empty(block, language)) {
            has_empty = true;
        } else if (!language) {
            has_unknown = has_unknown || std::ranges::count(split(kDataTags, ' '), block.tag) == 0;
        } else if (programs.empty() || programs.back().source != block.source) {
            programs.push_back({*language, block.source, block.connection});
            parsed.is_look = block.is_look;
        }
    }
    // An untagged block beside a program may be its output, but may as well be the rest of it.
    if (programs.size() == 1 && !has_unknown) {
        parsed.code = programs[0];
    } else if (!programs.empty()) {
        parsed.flaw = Flaw::SeveralBlocks;
    } else if (has_unknown || has_empty) {
        parsed.flaw = has_unknown ? Flaw::UnknownLanguage : Flaw::EmptyBlock;
    }
}

}  // namespace

ParsedReply parse_reply(std::string_view reply) {
    ParsedReply parsed;
    std::vector<Block> blocks;
    bool ends_in_thinking = false;
    while (!reply.empty()) {
        const std::string_view start = reply, line = first_line(reply);
        if (const auto tag = find_thinking_tag(line)) {
            parsed.has_thinking = ends_in_thinking = true;
            reply.remove_prefix(tag->end);
            if (tag->opens) {
                parsed.answer += line.substr(0, tag->start);
                const auto end = reply.find(tag->closer);
                reply.remove_prefix(end == std::string_view::npos ? reply.size()
                                                                  : end + tag->closer.size());
            } else {
                // The opening tag was in the model's chat template, so all up to here is a draft.
                parsed.answer.clear();
                blocks.clear();
            }
            continue;
        }
        reply = after_first_line(reply);
        ends_in_thinking = ends_in_thinking && trim(line).empty();
        if (const auto fence = opening_fence(line)) {
            blocks.push_back(take_block(reply, *fence));
        } else if (is_one_line_block(line)) {
            blocks.push_back({"", std::string(line)});
        }
        parsed.answer += start.substr(0, start.size() - reply.size());
    }
    parsed.answer = std::string(trim(parsed.answer));
    choose_program(blocks, parsed);
    if (ends_in_thinking && !parsed.code && !parsed.flaw) parsed.flaw = Flaw::OnlyThinking;
    return parsed;
}

std::string_view wording_of(Flaw flaw) {
    switch (flaw) {
        case Flaw::SeveralBlocks:
            return "had more than one code block";
        case Flaw::UnknownLanguage:
            return "had a block that was not tagged with a language that can run";
        case Flaw::EmptyBlock:
            return "had a block with no code in it";
        case Flaw::OpenBlock:
            return "had a code block or a here-document that was never closed";
        case Flaw::OnlyThinking:
            return "had no answer after its thinking";
        case Flaw::CutOff:
            return "was cut off";
        case Flaw::Looping:
            return "repeated itself and was stopped";
        case Flaw::NoLooksLeft:
            return "was a look, when no more were allowed";
    }
    throw std::logic_error("no such flaw");
}

std::string fenced(const Code& code, bool is_look) {
    std::string fence = "```";
    while (code.source.find(fence) != std::string::npos) fence += fence;
    return fence + tag_of(code.language) + (code.connection.empty() ? "" : " " + code.connection) +
           (is_look ? " look\n" : "\n") + code.source + "\n" + fence;
}

}  // namespace bancada::generation
