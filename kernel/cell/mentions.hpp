#pragma once

#include <string_view>
#include <vector>

#include "kernel/cell/attachments.hpp"
#include "workspace/transfer.hpp"

namespace bancada::cell {

/// In lower case and without accents, however they were composed.
std::string folded(std::string_view text);

/// A cell's text, to be searched for file names.
class Mentions {
public:
    /// In a shell command a bare word is a file's name; elsewhere one without a dot needs quotes.
    explicit Mentions(std::string_view text, bool shell = false);

    /// Whether `path` stands in the text as a whole name, in any letter case, with or without
    /// accents.
    bool names(const std::string& path) const { return names(path, shell_); }
    /// The same, but a bare word counts too.
    bool names_word(const std::string& path) const { return names(path, true); }
    bool names_something_in(const std::string& folder) const;

private:
    bool names(const std::string& path, bool bare) const;

    std::string text_;
    bool shell_;
};

/// Brings in the files in `folder` that the text names, and those imported before that have
/// changed. Never a hidden or mounted file, or one that a link takes outside. Returns what it
/// copied.
std::vector<std::string> import_named(workspace::Workspace& workspace, const fs::path& folder,
                                      const Mentions& mentions, const Attachments& attachments,
                                      const Interrupt& interrupt);

}  // namespace bancada::cell
